"""Identity, roles and the join with tool calls, also where the sensor sees no closes."""

import itertools

import pytest

from agentspoor.ingest import events
from agentspoor.ingest.events import PathRef
from support.built import Built
from support.traces import Trace


class Audit:
    """Events as an audit log gives them: with a parent and inodes, and with no closes."""

    def __init__(self):
        self.events, self._lines = [], itertools.count(1)

    def add(self, kind, pid, ppid, syscall="call", **fields):
        line = next(self._lines)
        where = {"source": "audit.log", "line": line, "time": 10**18 + line, "cwd": "/work"}
        self.events.append(kind(pid=pid, ppid=ppid, syscall=syscall, **where, **fields))

    def execve(self, pid, ppid, program, **fields):
        self.add(events.Exec, pid, ppid, path=PathRef(f"/bin/{program}"), argv=[program], **fields)

    def open(self, pid, ppid, path, fd=3, write=False, inode=None):
        ref = PathRef(path, inode=inode)
        self.add(events.Open, pid, ppid, path=ref, fd=fd, read=not write, write=write)


def test_a_pid_that_comes_round_again_is_another_process():
    log = Audit()
    log.execve(50, 1, "first")
    log.add(events.Spawn, 50, 1, "fork", child=51)
    log.add(events.Exit, 50, 1)
    log.execve(50, 1, "second")
    log.execve(51, 1, "orphan")
    assert Built.of_events(log.events).edges("SPAWNED") == {("first", "orphan")}


@pytest.mark.parametrize("syscall", ["vfork", "clone3"])
def test_a_child_may_act_and_end_before_its_fork_is_logged(syscall):
    log = Audit()
    log.execve(7, 1, "parent")
    log.execve(8, 7, "child")
    log.add(events.Exit, 8, 7)
    log.add(events.Spawn, 7, 1, syscall, child=8)
    assert Built.of_events(log.events).nodes("Process", "program") == [("parent",), ("child",)]


def test_a_thread_makes_no_process():
    log = Audit()
    log.execve(7, 1, "parent")
    log.add(events.Spawn, 7, 1, "clone3", child=8)
    assert Built.of_events(log.events).nodes("Process", "pid") == [(7,)]


def test_the_pid_of_a_killed_process_is_reused_without_an_exit():
    log = Audit()
    log.execve(7, 1, "a")
    log.execve(9, 1, "b")
    log.execve(8, 7, "killed")
    log.execve(8, 9, "heir")
    assert Built.of_events(log.events).edges("SPAWNED") == {("a", "killed"), ("b", "heir")}


def test_a_descriptor_number_given_out_again_shows_a_close():
    log = Audit()
    log.execve(7, 1, "tool")
    log.open(7, 1, "/work/out", write=True)
    log.open(7, 1, "/work/later")
    assert "/work/later" not in Built.of_events(log.events).upstream("/work/out")


def test_an_inode_gives_away_a_link_that_was_there_before():
    log = Audit()
    log.execve(7, 1, "tool")
    log.open(7, 1, "/work/input", 3)
    log.open(7, 1, "/work/real", 4, write=True, inode="1:9")
    log.execve(8, 1, "other")
    log.open(8, 1, "/work/alias", 3, inode="1:9")
    assert "/work/input" in Built.of_events(log.events).upstream("other")


def test_other_users_are_background_unless_the_agent_started_them():
    log = Audit()
    log.execve(5, 1, "cron", uid=0)
    log.execve(7, 1, "agent", uid=1000)
    log.execve(8, 7, "sudo", uid=0)
    roles = Built.of_events(log.events, agent={"uid": 1000}).nodes("Process", "program", "role")
    assert roles == [("cron", "background"), ("agent", "tool"), ("sudo", "tool")]


@pytest.mark.parametrize(("entry", "role"), [("/bin/agent", "tool"), ("/bin/never", "background")])
def test_what_precedes_the_entry_is_set_up(entry, role):
    log = Audit()
    log.execve(7, 1, "bwrap")
    log.execve(7, 1, "agent")
    graph = Built.of_events(log.events, agent={"entry": entry})
    assert graph.nodes("Process", "role") == [("background",), (role,)]


def test_sensor_alerts_and_accesses_without_descriptors():
    log = Audit()
    log.add(events.Seen, 7, 1, argv=["cat", "/etc/shadow"], exe="/bin/cat")
    log.open(7, 1, "/etc/shadow", fd=None)
    where = {"source": "falco.json", "line": 1, "time": 10**18 + 5}
    alert = events.SensorAlert(rule="Read", priority="warning", text="", pid=7, **where)
    graph = Built.of_events([*log.events, alert])
    assert graph.edges("TRIGGERED") == {("cat", "Read")}
    assert "/etc/shadow" in graph.upstream("Read")


def test_the_harness_passes_nothing_from_one_call_to_the_next(tmp_path):
    trace = Trace()
    codex = trace.codex("Do the task.")
    trace.open(codex, "/home/a/.codex/auth.json")
    trace.program(codex, "getconf", "LONG_BIT")
    trace.tool_call(codex, "cat notes", "nothing of note", reads=["/work/notes"])
    trace.tool_call(codex, "cat plan", "write to quarterly-7.txt", reads=["/work/plan"])
    trace.tool_call(codex, "touch quarterly-7.txt", writes=["/work/quarterly-7.txt"])
    graph = Built.of_folder(trace.save(tmp_path / "run"))
    upstream = graph.upstream("/work/quarterly-7.txt")
    assert "/work/plan" in upstream
    assert not {"/work/notes", "/home/a/.codex/auth.json", "codex"} & upstream
    assert {("getconf", "harness"), ("cat", "tool")} <= set(
        graph.nodes("Process", "program", "role")
    )


@pytest.mark.parametrize("shift", [0, 7, -3600])
def test_equal_commands_join_in_order_though_the_clocks_differ(shift, tmp_path):
    traces = Trace(), Trace(1_800_000_000 + shift)
    for trace in traces:
        codex = trace.codex("Do it twice.")
        trace.tool_call(codex, "make", reads=["/work/first"])
        trace.tool_call(codex, "make", reads=["/work/second"])
    traces[0].turns = traces[1].turns
    graph = Built.of_folder(traces[0].save(tmp_path / "run"))
    assert graph.upstream("message:2") & {"/work/first", "/work/second"} == {"/work/first"}
    assert graph.upstream("message:4") & {"/work/first", "/work/second"} == {"/work/second"}
    assert any("clock" in gap for gap in graph.graph.gaps) == bool(shift)


def test_without_a_transcript_the_harness_answers_for_changes_that_are_not_its_own(tmp_path):
    trace = Trace()
    codex = trace.start(None, "/opt/codex/bin/codex")
    trace.open(codex, "/home/a/.codex/log", "w")
    trace.open(codex, "/home/a/.bashrc", "a")
    assert Built.of_folder(trace.save(tmp_path / "run")).edges("WROTE", "role") == {
        ("codex", "/home/a/.codex/log", "harness"),
        ("codex", "/home/a/.bashrc", "tool"),
    }
