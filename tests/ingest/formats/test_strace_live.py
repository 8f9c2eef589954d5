"""One program, recorded by the real strace in each of its forms, always tells the same story."""

import subprocess
import sys

import pytest

from agentspoor.ingest.events import (
    Accept,
    Connect,
    Exec,
    Exit,
    Open,
    Rename,
    Signal,
    SocketPort,
    Spawn,
    Syscall,
)
from agentspoor.ingest.reading import Reading
from agentspoor.ingest.source import Source
from support import lacking, program

pytestmark = pytest.mark.slow

NAME = 'a,b>c "é"\n'
SCRIPT = f"""
import os, socket, threading, time
def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
in_thread(lambda: open({NAME!r}, "w").close())
os.write(2, b"a line\\nand no line end")
os.rename({NAME!r}, "renamed")
server = socket.socket()
server.bind(("127.0.0.1", 0))
server.listen()
client = socket.socket()
client.connect(server.getsockname())
server.accept()
client.close()
child = os.fork() or time.sleep(60)
os.kill(child, 9)
os.waitpid(child, 0)
in_thread(lambda: os.execv("/bin/sh", ["sh", "-c", "exit 3"]))
"""
SANDBOX = ["--unshare-user", "--unshare-pid", "--dev-bind", "/", "/"]


def record(folder, options, wrapper=()):
    strace = program("strace")
    if subprocess.run([strace, *wrapper, "true"], capture_output=True).returncode:
        lacking("needs a machine that allows ptrace and user namespaces")
    (folder / "script.py").write_text(SCRIPT)
    command = [strace, "-s", "99", *options.split(), *wrapper, sys.executable, "-IS", "script.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    assert done.returncode == 3, done.stderr[-500:]
    if "-o" not in options:
        (folder / "log").write_bytes(done.stderr)
    reading = Reading(Source(path, path.name) for path in sorted(folder.glob("log*")))
    events = [event for event in reading.events() if isinstance(event, Syscall) and not event.error]
    assert [problem for account in reading.accounts for problem in account.problems] == []
    return events


def only(events, kind, **fields):
    (event,) = (
        event
        for event in events
        if isinstance(event, kind) and all(getattr(event, k) == v for k, v in fields.items())
    )
    return event


def check_story(events):
    pid = only(events, Exec, argv=[sys.executable, "-IS", "script.py"]).pid
    child = only(events, Spawn, pid=pid).child
    assert only(events, Open, pid=pid, truncate=True).path.name == NAME
    assert only(events, Rename, pid=pid).old.name == NAME
    assert only(events, Connect, pid=pid).address.host == "127.0.0.1"
    assert only(events, Signal, pid=pid).target == child
    assert only(events, Exit, pid=child).signal == "SIGKILL"
    assert only(events, Exec, argv=["sh", "-c", "exit 3"]).pid == pid
    assert only(events, Exit, pid=pid).code == 3


@pytest.mark.parametrize(
    "options",
    [
        "-f -o log",
        "-f -o log -ttt -T -yy -xx",
        "-f -o log -r -y -Y -i -n -qq -v",
        "-f -o log -t -X verbose -C",
        "-ff -o log -ttt",
        "-f",
        "-f -tt -q -yy",
        "-f -r -qq",
    ],
)
def test_forms(tmp_path, options):
    check_story(record(tmp_path, options))


def test_from_outside_a_pid_namespace(tmp_path):
    options = "-f -o log -ttt -yy --decode-pids=pidns"
    events = record(tmp_path, options, [program("bwrap"), *SANDBOX])
    check_story(events)
    children = {event.child for event in events if isinstance(event, Spawn)}
    assert {event.pid for event in events} == {events[0].pid} | children
    written = only(events, Open, truncate=True, pid=only(events, Rename).pid)
    assert (written.cwd, written.path.real) == (str(tmp_path), str(tmp_path / NAME))
    assert only(events, SocketPort).local_port == only(events, Accept).peer.port
