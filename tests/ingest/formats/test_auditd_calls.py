"""What each syscall in an audit log means."""

import pytest

from agentspoor.ingest import events as e
from agentspoor.ingest.events import Address, PathRef
from support.audit import AT_FDCWD, event, path, read_text, syscall

FILE = path(0, '"f"', inode=7)
F = PathRef("f", inode="fe:00:7", mode=0o100644)
PARENT = path(0, '"/w"', "PARENT", inode=2)
WEB = "SOCKADDR saddr=020001BBC00002010000000000000000"
HTTPS = Address("192.0.2.1", 443)
ARM64 = "c00000b7"


def ref(name, dirfd=None, inode=7):
    return PathRef(name, dirfd, inode=f"fe:00:{inode}", mode=0o100644)


def items(*named):
    return [path(n, f'"{name}"', role, inode) for n, (name, role, inode) in enumerate(named, 2)]


MEANINGS = {
    "open": (
        [syscall(2, 0, 80000, result=3), 'CWD cwd="/w"', FILE],
        e.Open,
        {"path": F, "fd": 3, "read": True, "write": False, "cloexec": True, "cwd": "/w"}
        | {"pid": 50, "ppid": 1, "uid": 1000, "euid": 0, "exe": "/bin/x", "time": 10**10},
    ),
    "create": (
        [syscall(257, "ffffffffffffff9c", 0, 241), PARENT, path(1, '"f"', "CREATE", 7)],
        e.Open,
        {"path": F, "read": False, "write": True, "created": True, "truncate": True},
    ),
    "failed open": (
        [syscall(257, AT_FDCWD, result=-2), path(0, '"f"', "UNKNOWN")],
        e.Open,
        {"path": PathRef("f"), "fd": None, "error": "ENOENT"},
    ),
    "O_PATH": ([syscall(2, 0, 200000), FILE], e.Open, {"read": False, "write": False}),
    "O_TMPFILE": (
        [syscall(2, 0, 410002), path(0, '"/tmp"', inode=7)],
        e.Open,
        {"path": ref("/tmp/#7"), "created": True, "directory": False},
    ),
    "openat2": (
        [syscall(437, 4, 0, "7f02"), "UNKNOWN[1337] oflag=0101 mode=0644 resolve=0x0", FILE],
        e.Open,
        {"path": ref("f", 4), "read": False, "write": True},
    ),
    "creat": ([syscall(85), FILE], e.Open, {"write": True, "truncate": True}),
    "memfd": ([syscall(319, 0, 1, result=5)], e.Open, {"fd": 5, "write": True, "cloexec": True}),
    "56 on aarch64": (
        [syscall(56, AT_FDCWD, 0, 4000, arch=ARM64), FILE],
        e.Open,
        {"syscall": "openat", "directory": True},
    ),
    "O_DIRECT on x86_64": ([syscall(2, 0, 4000), FILE], e.Open, {"directory": False}),
    "56 on x86_64": ([syscall(56, 1200011, result=51)], e.Spawn, {"child": 51}),
    "clone3": ([syscall(435, "7f010000", result=51)], e.Spawn, {"child": 51}),
    "failed fork": ([syscall(57, result=-11)], e.Spawn, {"child": -1, "error": "EAGAIN"}),
    "exit": ([syscall(231, "7f", result=None)], e.Exit, {"code": 127, "error": None}),
    "crash": (['ANOM_ABEND uid=1 pid=5 exe="/x" sig=11 res=1'], e.Exit, {"signal": "SIGSEGV"}),
    "quoted is never hex": (
        [syscall(59), 'EXECVE argc=4 a0="x" a1="4142" a2=2F612062 a3=""', FILE],
        e.Exec,
        {"path": F, "argv": ["x", "4142", "/a b", ""], "cut": False},
    ),
    "long argument": (
        [syscall(59), 'EXECVE argc=2 a0="x" a1_len=6 a1[0]=41C3', "EXECVE  a1[1]=A9", FILE],
        e.Exec,
        {"argv": ["x", "Aé"], "cut": False},
    ),
    "missing piece": (
        [syscall(59), 'EXECVE argc=2 a0="x" a1_len=6 a1[0]=4142', FILE],
        e.Exec,
        {"argv": ["x", "AB"], "cut": True},
    ),
    "script": (
        [
            syscall(59),
            'EXECVE argc=4 a0="/bin/sh" a1="-e" a2="f" a3="f"',
            *(FILE, path(1, '"f"', inode=7), path(2, '"/bin/sh"', inode=8)),
            "PROCTITLE proctitle=7374616C65",
        ],
        e.Exec,
        {"path": F, "argv": ["f", "f"]},
    ),
    "program given its own path": (
        [syscall(59), 'EXECVE argc=2 a0="f" a1="f"', FILE, path(1, '"f"', inode=7)],
        e.Exec,
        {"argv": ["f", "f"]},
    ),
    "fexecve": (
        [syscall(322, 3), 'EXECVE argc=1 a0="x"', path(0, '""', inode=7)],
        e.Exec,
        {"path": ref("", 3)},
    ),
    "unlinkat under a descriptor": (
        [syscall(263, 4), 'CWD cwd="/w"', PARENT, path(1, '"f"', "DELETE", 7)],
        e.Delete,
        {"path": ref("f", 4), "directory": False},
    ),
    "AT_REMOVEDIR": ([syscall(263, AT_FDCWD, 0, 200), FILE], e.Delete, {"directory": True}),
    "name that is not UTF-8": (
        [syscall(87), path(0, "636166E9", "DELETE")],
        e.Delete,
        {"path": PathRef("caf\udce9")},
    ),
    "rename over a file": (
        [syscall(264, 3, 0, 4), *items(("a", "DELETE", 7), ("b", "DELETE", 8), ("b", "CREATE", 7))],
        e.Rename,
        {"old": ref("a", 3), "new": ref("b", 4), "exchange": False},
    ),
    "exchange": (
        [
            syscall(316, AT_FDCWD, 0, AT_FDCWD),
            *items(("a", "DELETE", 7), ("b", "DELETE", 8), ("b", "CREATE", 7), ("a", "CREATE", 8)),
        ],
        e.Rename,
        {"old": ref("a"), "new": ref("b"), "exchange": True},
    ),
    "linkat": (
        [syscall(265, 3, 0, 4), PARENT, *items(("a", "NORMAL", 7), ("b", "CREATE", 7))],
        e.Link,
        {"target": ref("a", 3), "path": ref("b", 4), "symbolic": False},
    ),
    "symlinkat": (
        [syscall(266, 0, 4), PARENT, *items(("../a", "UNKNOWN", None), ("b", "CREATE", 7))],
        e.Link,
        {"target": PathRef("../a"), "path": ref("b", 4), "symbolic": True},
    ),
    "mkdirat": ([syscall(258, 3, 0, "1c0"), FILE], e.Change, {"change": "mkdir", "mode": 0o700}),
    "fchmod": (
        [syscall(91, 3, "9ed"), path(0, "(null)", inode=7)],
        e.Change,
        {"path": ref("", 3), "change": "chmod", "mode": 0o4755},
    ),
    "ftruncate": ([syscall(77, 3, 10)], e.Change, {"path": PathRef("", 3), "size": 16}),
    "chown": ([syscall(92, 0, 5), FILE], e.Change, {"change": "chown", "mode": None}),
    "chdir": ([syscall(80), FILE], e.Chdir, {"path": F}),
    "fchdir": ([syscall(81, 3)], e.Chdir, {"path": PathRef("", 3)}),
    "close": ([syscall(3, "a")], e.Close, {"fd": 10, "last": 10}),
    "close_range": ([syscall(436, 3, "ffffffff")], e.Close, {"fd": 3, "last": 2**31 - 1}),
    "CLOSE_RANGE_CLOEXEC": ([syscall(436, 3, 9, 4)], e.SetCloexec, {"last": 9, "cloexec": True}),
    "F_SETFD": ([syscall(72, 3, 2, 0)], e.SetCloexec, {"fd": 3, "cloexec": False}),
    "F_DUPFD_CLOEXEC": ([syscall(72, 3, 406, result=9)], e.Dup, {"new": 9, "cloexec": True}),
    "dup2": ([syscall(33, 3, 1, 80000, result=1)], e.Dup, {"old": 3, "new": 1, "cloexec": False}),
    "pipe2": (
        [syscall(293, 0, 80000), "FD_PAIR fd0=31 fd1=32"],
        e.Pipe,
        {"read_fd": 31, "write_fd": 32, "cloexec": True, "duplex": False},
    ),
    "socketpair": ([syscall(53, 1, 1), "FD_PAIR fd0=3 fd1=4"], e.Pipe, {"duplex": True}),
    "socket": ([syscall(41, "a", 80802, result=3)], e.Socket, {"protocol": "udp", "cloexec": True}),
    "connect under way": (
        [syscall(42, 3, result=-115), WEB],
        e.Connect,
        {"fd": 3, "address": HTTPS, "error": None},
    ),
    "connect refused": ([syscall(42, result=-111), WEB], e.Connect, {"error": "ECONNREFUSED"}),
    "enriched": (
        [
            syscall(42) + '\x1dARCH=x86_64 SYSCALL=connect UID="a b"',
            WEB + "\x1dSADDR={ saddr_fam=inet laddr=192.0.2.1 lport=443 }",
        ],
        e.Connect,
        {"address": HTTPS, "uid": 1000},
    ),
    "mapped address": (
        [syscall(44), f"SOCKADDR saddr=0A0001BB{'00' * 14}FFFFC000020100000000"],
        e.Connect,
        {"address": HTTPS, "syscall": "sendto"},
    ),
    "junk after a unix path": (
        [syscall(42), "SOCKADDR saddr=01002F73006A756E6B"],
        e.Connect,
        {"address": Address("/s"), "protocol": "unix"},
    ),
    "abstract": ([syscall(49), "SOCKADDR saddr=0100007300"], e.Bind, {"address": Address("@s")}),
    "big-endian": (
        [syscall(327, arch="80000015"), "SOCKADDR saddr=000201BBC0000201"],
        e.Bind,
        {"address": HTTPS},
    ),
    "accept4": (
        [syscall(288, 3, 0, 0, 80000, result=4), WEB],
        e.Accept,
        {"listener": 3, "fd": 4, "peer": HTTPS, "cloexec": True},
    ),
    "socketcall": (
        [syscall(102, 3, arch="40000003"), "SOCKETCALL nargs=3 a0=5 a1=ff a2=10", WEB],
        e.Connect,
        {"fd": 5, "syscall": "connect"},
    ),
    "setresgid": ([syscall(119, "ffffffff", 0, "3e8")], e.SetId, {"ids": [0, 1000], "group": True}),
    "kill": ([syscall(62, "ffffffffffffffb0", 9)], e.Signal, {"target": -80, "signal": 9}),
    "tgkill": ([syscall(234, 5, 6, "f")], e.Signal, {"target": 5, "signal": 15}),
    "ptrace": ([syscall(101, 10, 5)], e.Trace, {"target": 5}),
    "process_vm_readv": ([syscall(310, 5)], e.Trace, {"target": 5}),
    "unknown architecture, enriched": (
        [syscall(6, 4, arch="80000016") + "\x1dARCH=s390x SYSCALL=close"],
        e.Close,
        {"fd": 4},
    ),
}


@pytest.mark.parametrize("case", MEANINGS)
@pytest.mark.parametrize("direction", [1, -1], ids=["as logged", "as ausearch reverses it"])
def test_meaning(tmp_path, case, direction):
    records, kind, fields = MEANINGS[case]
    [found], account = read_text(tmp_path, event(7, *records[::direction]))
    assert type(found) is kind
    assert {name: getattr(found, name) for name in fields} == fields
    assert found.line == (1 if direction == 1 else len(records))
    assert account.used == len(records)


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([syscall(56, "3d0f00", result=51)], "new thread"),
        ([syscall(0)], "syscall that the graph does not use"),
        ([syscall(83, result=-17), PARENT], "failed call whose path the kernel did not log"),
        ([syscall(44), "SOCKADDR saddr=1000000000"], "socket call without an IP or Unix address"),
        (["USER pid=1 msg='type=SYSCALL msg=audit(1.000:1): pid=2'"], "event without a syscall"),
    ],
)
def test_ignored_by_design(tmp_path, records, reason):
    events, account = read_text(tmp_path, event(7, *records))
    assert events == []
    assert account.ignored == {reason: len(records)}


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (syscall(425, result=3), "io_uring was used"),
        ("URINGOP uring_op=18 success=yes exit=0 pid=5", "io_uring was used"),
        ("CONFIG_CHANGE op=set lost=12 res=1", "lost 12 audit events"),
        ("CONFIG_CHANGE op=set audit_enabled=0 old=1", "switched off"),
        (syscall(2, result=3), "what some open calls acted on"),
        (syscall(2, arch="80000016"), "unknown architecture"),
    ],
)
def test_a_gap_is_told_once(tmp_path, record, text):
    [gap], _ = read_text(tmp_path, event(7, record) + event(8, record))
    assert text in gap.text
