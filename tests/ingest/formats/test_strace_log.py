"""Prefixes, times, split calls, threads, and recorded logs."""

import json
import posixpath
import textwrap

import pytest

from agentspoor.ingest.events import Close, Connect, Exec, Exit, Open, SocketPort, Spawn, Syscall
from agentspoor.ingest.formats.strace import records
from agentspoor.ingest.formats.strace.reader import READER
from support.reading import Reading, captures, read_bytes, samples

SECOND = 10**9
THREAD = "clone(child_stack=0x1, flags=CLONE_VM|CLONE_THREAD"
WEB = '{sa_family=AF_INET, sin_port=htons(80), sin_addr=inet_addr("10.0.0.2")}, 16'


@pytest.fixture
def read(tmp_path):
    def read(text, name="trace"):
        lines = textwrap.dedent(text).strip("\n").rstrip() + "\n"
        reading = read_bytes(READER, tmp_path / name, lines.encode())
        assert (reading.account.lines, reading.account.problems) == (lines.count("\n"), [])
        return reading

    return read


def story(reading):
    return [(event.pid, type(event).__name__, event.line) for event in reading.events]


@pytest.mark.parametrize(
    ("prefix", "pid", "time"),
    [
        ("", 1, 0),
        ("7     ", 7, 0),
        ("7<a b> ", 7, 0),
        ("[pid     7] ", 7, 0),
        ("[pid 7<sh>] 00:01:02 ", 7, 62 * SECOND),
        ("7 01:00:00.500000 ", 7, 3600 * SECOND + SECOND // 2),
        ("1700000000.000001 ", 1, 1700000000 * SECOND + 1000),
        ("1700000000 ", 1, 1700000000 * SECOND),
        ("7 1700000000.123456789 [  3] [00007f3a1ef47ad7] ", 7, 1700000000 * SECOND + 123456789),
        ("7 00:00:01 (+     0.000100) ", 7, SECOND),
        ("7      0.000250 ", 7, 250_000),
    ],
)
def test_prefixes(read, prefix, pid, time):
    reading = read(f"{prefix}close(3) = 0 <0.000012>")
    assert reading.claimed
    assert (reading.one(Close).pid, reading.one(Close).time) == (pid, time)


def test_time_of_day_goes_on_past_midnight_and_intervals_add_up(read):
    def times(*stamps):
        reading = read("\n".join(f"7 {stamp} close(3) = 0" for stamp in stamps))
        return [event.time / SECOND for event in reading.events]

    assert times("23:59:59", "00:00:01", "23:59:59", "00:00:02") == [86399, 86401, 86399, 86402]
    assert times("0.000000", "1.500000", "0.250000") == [0, 1.5, 1.75]


def test_a_child_that_acts_before_its_fork_returns_is_announced_first(read):
    reading = read("""
        7 10:00:01 vfork( <unfinished ...>
        8 10:00:02 execve("/bin/x", ["x"], NULL) = 0
        7 10:00:03 <... vfork resumed>) = 8
    """)
    assert story(reading) == [(7, "Spawn", 1), (8, "Exec", 2)]
    assert (reading.one(Spawn).child, reading.one(Spawn).time) == (8, 36001 * SECOND)
    assert reading.account.used == 3


def test_threads_act_as_their_process_even_before_their_clone_returns(read):
    reading = read(f"""
        7 {THREAD} <unfinished ...>
        8 clone3({{flags=CLONE_VM|CLONE_THREAD}} <unfinished ...>
        9 fork( <unfinished ...>
        10 tkill(9, SIGTERM) = 0
        9 <... fork resumed>) = 10
        8 <... clone3 resumed> => {{parent_tid=[9]}}, 88) = 9
        7 <... clone resumed>, tls=0x1) = 8
        8 exit(0) = ?
        8 +++ exited with 0 +++
    """)
    assert story(reading) == [(7, "Spawn", 3), (10, "Signal", 4)]
    assert reading.events[1].target == 7


def test_a_close_counts_from_its_start_and_an_open_from_its_return(read):
    reading = read(f"""
        7 {THREAD}) = 8
        7 open("a", O_RDONLY <unfinished ...>
        8 close(3 <unfinished ...>
        7 <... open resumed>) = 3
        8 <... close resumed>) = 0
    """)
    assert story(reading) == [(7, "Close", 3), (7, "Open", 2)]


@pytest.mark.parametrize(
    "middle",
    [
        "<unfinished ...>\n7 +++ superseded by execve in pid 8 +++",
        "<pid changed to 7 ...>\n7 +++ superseded by execve in pid 8 +++",
        "<pid changed to 7 ...>",
        '<unfinished ...>\n7 execve("/x", ["x"], NULL7 +++ superseded by execve in pid 8 +++',
    ],
)
def test_a_thread_that_runs_a_program(read, middle):
    reading = read(
        f'7 {THREAD}) = 8\n8 execve("/x", ["x"], NULL {middle}\n'
        "7 <... execve resumed>) = 0\n7 exit_group(1) = ?"
    )
    assert [(event.pid, type(event)) for event in reading.events] == [(7, Exec), (7, Exit)]


@pytest.mark.parametrize("ending", ["", "8 +++ exited with 3 +++\n7 +++ exited with 3 +++"])
def test_one_exit_follows_the_last_call_of_any_thread(read, ending):
    reading = read(
        f'7 {THREAD}) = 8\n8 unlink("f" <unfinished ...>\n7 exit_group(3) = ?\n'
        f"8 <... unlink resumed>) = 0\n{ending}"
    )
    assert story(reading) == [(7, "Delete", 2), (7, "Exit", 3)]
    assert reading.one(Exit).code == 3


def test_an_id_that_comes_round_again_is_a_new_process(read):
    reading = read(f"""
        7 {THREAD}) = 8
        8 exit(0) = ?
        7 fork() = 8
        8 exit_group(0) = ?
        8 close(1) = 0
        8 +++ killed by SIGKILL +++
    """)
    assert story(reading) == [(7, "Spawn", 3), (8, "Exit", 4), (8, "Close", 5), (8, "Exit", 6)]


def test_calls_that_never_resume(read):
    reading = read(f"""
        5 <... open resumed>) = 3
        6 connect(3, {WEB} <unfinished ...>
        6 +++ killed by SIGKILL +++
        7 vfork( <unfinished ...>
        8 close(3) = 0
    """)
    assert story(reading) == [(6, "Connect", 2), (6, "Exit", 3), (7, "Spawn", 4), (8, "Close", 5)]


def test_lines_are_held_back_only_within_a_bound(read, monkeypatch):
    monkeypatch.setattr(records, "MAX_HELD_RECORDS", 3)
    reading = read(
        "7 vfork( <unfinished ...>\n" + "8 close(3) = 0\n" * 9 + "7 <... vfork resumed>) = 8"
    )
    assert story(reading)[:2] == [(7, "Spawn", 1), (8, "Close", 2)]
    assert reading.account.ignored == {"second half of a call whose first is missing": 1}


def test_a_connect_that_a_signal_restarts_counts_once(read):
    reading = read(f"""
        7 connect(3<TCP:[1]>, {WEB}) = ? ERESTARTSYS (To be restarted if SA_RESTART is set)
        7 --- SIGALRM {{si_signo=SIGALRM}} ---
        7 connect(3<TCP:[10.0.0.1:5->10.0.0.2:80]>, {WEB}) = 0
        7 connect(3<TCP:[2]>, {WEB}) = 0
    """)
    assert story(reading) == [(7, "Connect", 1), (7, "SocketPort", 3), (7, "Connect", 4)]


def test_the_local_port_is_told_once_for_each_connection(read):
    reading = read(f"""
        7 connect(3<TCP:[1]>, {WEB}) = 0
        7 write(3<TCP:[10.0.0.1:5->10.0.0.2:80]>, "x", 1) = 1
        7 close(3<TCP:[10.0.0.1:5->10.0.0.2:80]>) = 0
        7 connect(3<TCPv6:[2]>, {WEB}) = 0
        7 close(3<TCPv6:[[::ffff:10.0.0.1]:6->[::ffff:10.0.0.2]:80]>) = 0
    """)
    kinds = [Connect, SocketPort, Close]
    assert [type(event) for event in reading.events] == kinds * 2
    assert [(each.fd, each.local_port) for each in reading.all(SocketPort)] == [(3, 5), (3, 6)]


def test_standard_error_mixes_in_output_and_shows_ids_only_at_times(read):
    reading = read("""
        close(1) = 0
        write(1, "hello\\n", 6hello
        ) = 6
        clone(child_stack=NULL, flags=SIGCHLDstrace: Process 8 attached
        , child_tidptr=0x1) = 8
        12 items(s) found
        no line end[pid     8] close(2) = 0
        [pid     7] exit_group(0) = ?
        [pid     7] +++ exited with 0 +++
        progressunlink("f") = 0
        50% Done: unlink("g") = 0
        readlink("f", "g", 9) = 1
        +++ exited with 1 +++
        % time     seconds  usecs/call     calls    errors syscall
    """)
    assert story(reading) == [
        (7, "Close", 1),
        (7, "Spawn", 4),
        (8, "Close", 7),
        (7, "Exit", 8),
        (8, "Delete", 10),
        (8, "Delete", 11),
        (8, "Exit", 13),
    ]


@pytest.mark.parametrize(
    "last", ['open("f", O_RDONLY) = 3</w/', 'stat("f', "close(3) = -1 EBA", "7"]
)
def test_a_torn_last_line_is_reported(tmp_path, last):
    reading = read_bytes(READER, tmp_path / "t", f"7 close(1) = 0\r\n7 {last}".encode())
    assert (story(reading), reading.account.unreadable) == ([(7, "Close", 1)], 1)


def test_the_file_name_gives_the_id_only_where_no_line_does(read):
    assert read("close(1) = 0", "t.10").one(Close).pid == 10
    assert read("7 close(1) = 0", "t.10").one(Close).pid == 7


def test_a_whole_last_line_needs_no_line_end(tmp_path):
    assert read_bytes(READER, tmp_path / "t", b'open("f", O_RDONLY) = 3').one(Open).fd == 3


def test_samples_agree_with_their_index():
    for path, (lines, _, _, execs) in samples("strace"):
        reading = Reading(READER, path)
        assert (reading.account.lines, reading.account.unreadable) == (lines, 0), path
        assert len(reading.all(Exec)) == execs, path
        assert "output of the traced program" not in reading.account.ignored, path
        assert len({event.pid for event in reading.all(Syscall)}) == 1, path


@pytest.mark.slow
def test_in_captures_processes_act_only_between_their_spawn_and_their_exit():
    for path in captures("trace.strace.gz"):
        reading = Reading(READER, path)
        truth = json.loads(path.with_name("truth.json").read_text())
        alive = {reading.events[0].pid}
        for event in reading.all(Syscall):
            assert event.pid in alive, (path, event)
            if isinstance(event, Spawn):
                alive.add(event.child)
            elif isinstance(event, Exit):
                alive.remove(event.pid)
        ran = [event for event in reading.all(Exec) if not event.error]
        assert (alive, reading.account.unreadable) == (set(), 0)
        assert {posixpath.basename(event.path.name) for event in ran} >= set(truth["programs"])
        assert {event.pid for event in ran} >= {call["pid"] for call in truth["tool_calls"]} - {
            None
        }
