import json

import pytest

from agentspoor.ingest.events import Address
from support.audit import read_text


def line(serial, number, *registers, result=0, **records):
    call = {"arch": "0xc000003e", "syscall": number, "success": "yes", "exit": result, "pid": 50}
    call["ARGV"] = [hex(register) for register in (*registers, 0, 0, 0, 0)[:4]]
    return json.dumps({"ID": f"10.000:{serial}", "SYSCALL": call, **records}) + "\n"


def named(name):
    return [{"item": 0, "name": name, "inode": 7, "dev": "fe:00", "mode": "0o100755"}]


def test_strings_are_percent_encoded(tmp_path):
    [opened], _ = read_text(tmp_path, "@cee: " + line(1, 2, PATH=named("a%2bb%25%ff+é")))
    assert (opened.path.name, opened.path.mode) == ("a+b%\udcff+é", 0o100755)


@pytest.mark.parametrize(
    ("execve", "argv", "cut"),
    [
        ({"argc": 2, "ARGV": ["x", "a b%0a"]}, ["x", "a b\n"], False),
        ({"argc": 2, "ARGV_STR": "x a"}, ["x", "a"], False),
        ({"argc": 2, "ARGV_STR": "x a b"}, ["x", "a", "b"], True),
        ({"argc": 9, "ARGV": ["x", {"skipped_args": 7}, "z"]}, ["x", "z"], True),
    ],
)
def test_arguments(tmp_path, execve, argv, cut):
    [run], _ = read_text(tmp_path, line(1, 59, EXECVE=execve, PATH=named("/x")))
    assert (run.argv, run.cut) == (argv, cut)


@pytest.mark.parametrize(
    "record",
    [
        {"saddr": "%02%00%01%bb%c0%00%02%01"},
        {"SADDR": "{saddr_fam=inet laddr=192.0.2.1 lport=443}"},
        {"SADDR": {"saddr_fam": "inet", "addr": "192.0.2.1", "port": 443}},
    ],
)
def test_addresses(tmp_path, record):
    [connected], _ = read_text(tmp_path, line(1, 42, SOCKADDR=[record]))
    assert connected.address == Address("192.0.2.1", 443)


@pytest.mark.parametrize(
    ("last_fd", "written", "meant"),
    [
        (3, ("3", "4"), (3, 4)),
        (30, ("3", "4"), (33, 34)),
        (3, ("9", "%10"), (9, 10)),
        (3, (")", "0"), (29, 30)),
        (3, ("9", "@"), (39, 40)),
        (3, ("100", "101"), (100, 101)),
        (30, (3, 4), (3, 4)),
    ],
)
def test_descriptors_that_laurel_took_for_hexadecimal_text(tmp_path, last_fd, written, meant):
    pair = dict(zip(("fd0", "fd1"), written, strict=True))
    text = line(1, 32, result=last_fd) + line(2, 22, FD_PAIR=[pair])
    (_, pipe), _ = read_text(tmp_path, text)
    assert (pipe.read_fd, pipe.write_fd) == meant


@pytest.mark.parametrize("flags", ["%01%01", "0o101", "01101"])
def test_openat2_flags(tmp_path, flags):
    [opened], _ = read_text(tmp_path, line(1, 437, OPENAT2=[{"oflag": flags}], PATH=named("f")))
    assert (opened.read, opened.write) == (False, True)


def test_events_come_in_serial_order_and_need_no_syscall(tmp_path):
    text = line(3, 3, 3) + '{"ID":"10.000:2","LOGIN":[{"pid":1}]}\n' + line(1, 3, 1)
    events, account = read_text(tmp_path, text)
    assert [(found.fd, found.line) for found in events] == [(1, 3), (3, 1)]
    assert account.ignored == {"event without a syscall": 1}


@pytest.mark.parametrize("value", [5, "x", [], [5], {}, {"pid": []}, None])
@pytest.mark.parametrize("key", ["ID", "SYSCALL", "CWD", "EXECVE", "SOCKADDR", "FD_PAIR"])
def test_a_value_of_the_wrong_kind_costs_one_line(tmp_path, key, value):
    events, account = read_text(tmp_path, line(1, 3) + line(2, 3, **{key: value}))
    assert (len(events), account.unreadable) == (1, 1)
    assert account.problems[0].startswith("audit.log:2: ")
