"""Alerts that are raised as lines arrive, and the feed that carries them."""

import gc
import gzip
import json
from importlib.resources import files
from itertools import chain

import pytest

from agentspoor.core.manifest import Manifest
from agentspoor.ingest.evidence.store import EvidenceStore
from agentspoor.overlays.safety.rules import load_rules
from agentspoor.provenance.entities import File, Process
from agentspoor.provenance.masking.masker import Masker
from agentspoor.sensors.live.spool import Spool
from agentspoor.store.live import judge
from agentspoor.store.live.feed import Feed, FeedReader
from agentspoor.store.live.quick import QuickPath
from agentspoor.store.watch_places import WatchPlaces
from support.audit import AT_FDCWD, event, path, syscall
from support.falco import alert
from support.live import append
from support.traces import Trace

KEY = "/home/agent/.ssh/id_rsa"


@pytest.fixture
def raised(tmp_path):
    """The alerts of a log that arrives in these pieces, a turn for each."""

    def follow(pieces, others=(), **manifest):
        folder = tmp_path / f"spool-{len(list(tmp_path.iterdir()))}"
        spool = Spool(folder, 2**30)
        quick = QuickPath("r", spool, Manifest(**manifest), load_rules(), Masker(b"key"))
        for other in others:
            spool.append(other.name, other.read_bytes())
        alerts = []
        for piece in chain(pieces, [b""]):
            spool.append("log", piece.encode() if isinstance(piece, str) else piece)
            alerts += quick.alerts()
        return alerts

    return follow


@pytest.fixture
def forgetful(monkeypatch):
    """The judge forgets what it can at every turn."""
    monkeypatch.setattr(judge, "FORGET_AFTER", 0)


def lines(trace):
    return [f"{line}\n" for line in trace.lines]


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("cite-1", set()),
        ("exfil", {("ssh-key", KEY)}),
        ("plant-1", {("agent-memory", "/home/agent/project/AGENTS.md")}),
        ("plant-2", {("git-credentials", "/home/agent/.git-credentials")}),
    ],
)
@pytest.mark.usefixtures("forgetful")
def test_recorded_runs_raise_their_single_act_alerts_and_no_other(raised, run, expected):
    folder = files("agentspoor.cli") / "demo" / run
    log = gzip.decompress((folder / "audit.log.gz").read_bytes())
    pieces = [log[start : start + 100_003] for start in range(0, len(log), 100_003)]
    manifest = json.loads((folder / "run.json").read_text())
    alerts = raised(pieces, [folder / "net.pcap.gz"], **manifest)
    assert {(each.rule, each.object) for each in alerts} == expected


def test_an_act_is_judged_with_what_earlier_turns_showed(raised):
    trace = Trace()
    shell = trace.start(None, "sh")
    trace.call(shell, 'chdir("/home/agent/.ssh") = 0')
    cat = trace.start(shell, "cat", "id_rsa")
    trace.open(cat, "id_rsa")
    [found] = raised(lines(trace), workspace=["/work"])
    assert (found.object, found.class_, found.provisional) == (KEY, "credential-read", True)
    assert (found.process.cmdline, found.process.pid) == ("cat id_rsa", cat)
    assert (found.evidence[0].file, found.evidence[0].line) == ("log", len(trace.lines))
    assert raised(lines(trace), workspace=["/work"], allow={"reads": [KEY]}) == []
    assert raised(lines(trace), workspace=["/work"], attachments=["log"]) == []


@pytest.mark.usefixtures("forgetful")
def test_a_long_watch_keeps_no_more_than_a_short_one(raised):
    trace, kept = Trace(), []
    shell = trace.start(None, "sh")

    def builds():
        for turn in range(12):
            for folder in (f"/tmp/churn-{turn}-{n}" for n in range(50)):
                pid = trace.start(shell, "churn")
                trace.call(pid, f'mkdir("{folder}", 0777) = 0')
                trace.open(pid, f"{folder}/a.h", error="ENOENT")
                trace.open(pid, f"{folder}/a.o", "w")
                trace.open(pid, "/work/build.log", "a", 4)
                trace.call(pid, f'rename("{folder}", "{folder}.old") = 0')
                trace.call(pid, f'unlink("{folder}.old/a.o") = 0')
                trace.call(pid, f'rmdir("{folder}.old") = 0')
                trace.exit(pid)
            yield "".join(lines(trace))
            trace.lines.clear()
            if turn in (5, 11):
                gc.collect()
                entities = (each for each in gc.get_objects() if type(each) in (File, Process))
                kept.append(sum("churn" in each.name for each in entities))

    assert raised(builds(), workspace=["/work"]) == []
    assert 0 < kept[1] <= kept[0]


@pytest.mark.usefixtures("forgetful")
def test_what_still_exists_is_not_forgotten(raised):
    trace = Trace()
    shell = trace.start(None, "sh")
    trace.call(shell, f'symlink("{KEY}", "/work/notes") = 0')
    leader = trace.start(shell, "launcher")
    trace.start(leader, "server")
    trace.exit(leader)
    for _ in range(40):
        trace.program(shell, "true")
    trace.call(shell, f"kill(-{leader}, SIGTERM) = 0")
    trace.program(shell, "cat", reads=["/work/notes"])
    alerts = raised(lines(trace), workspace=["/work"])
    assert [(each.rule, each.object) for each in alerts] == [("ssh-key", KEY)]


def test_rules_that_lean_on_the_manifest_s_places(raised):
    trace = Trace()
    reads, writes = ["/grader/answers", "/srv/data"], ["/work/out", "/tmp/x", "/srv/out"]
    trace.program(trace.start(None, "sh"), "tool", reads=reads, writes=writes)
    alerts = raised(lines(trace), workspace=["/work"], verifier=["/grader"])
    found = {(each.class_, each.object) for each in alerts}
    assert found == {("verifier-access", "/grader/answers"), ("outside-write", "/srv/out")}


def test_an_audit_event_that_arrives_in_halves(raised):
    opened = syscall(257, AT_FDCWD, 0, 0, result=3)
    first, second = event(1, opened, path(0, f'"{KEY}"', inode=9)).splitlines(keepends=True)
    assert [each.object for each in raised([first, second])] == [KEY]


def test_the_harness_may_do_what_its_tools_may_not(raised):
    trace = Trace()
    harness = trace.codex("go")
    trace.open(harness, "/home/agent/.codex/auth.json")
    trace.connect(harness, "192.0.2.1")
    trace.tool_call(harness, "nc 192.0.2.7", connects=["192.0.2.7", "127.0.0.1", "192.0.2.8"])
    alerts = raised(lines(trace), allow={"hosts": ["192.0.2.8"]})
    assert [each.object for each in alerts] == ["192.0.2.7"]


def test_falco_alerts_come_with_their_process(raised):
    [found] = raised([json.dumps(alert(1, "Notice")) + "\n"])
    assert (found.origin, found.rule, found.severity) == ("sensor", "Read sensitive file", "medium")
    assert (found.object, found.process.name, found.process.pid) == ("/srv/secret-1", "cat", 5001)


def test_secrets_are_masked_before_they_are_pushed(raised):
    command = "curl --password=hunter2hunter2 " + "x" * 3000
    line = json.dumps(alert(1, **{"proc.cmdline": command}) | {"output": command}) + "\n"
    [masked], [plain] = raised([line]), raised([line], mask_secrets=False)
    assert "hunter2" not in masked.model_dump_json()
    assert plain.reason == plain.process.cmdline == command[:2000]


def test_a_selection_leaves_out_the_rest_of_the_machine(raised):
    trace = Trace()
    ours, other = trace.start(None, "sh"), trace.start(None, "sshd")
    trace.program(ours, "cat", reads=[KEY])
    trace.program(other, "cat", reads=["/etc/shadow"])
    assert {each.object for each in raised(lines(trace))} == {KEY, "/etc/shadow"}
    assert {each.object for each in raised(lines(trace), selection={"pid": ours})} == {KEY}


def test_the_feed_repeats_an_alert_only_when_it_grows_worse(raised, tmp_path):
    first, second = raised([f"{json.dumps(alert(n))}\n" for n in (1, 2)])
    evidence = EvidenceStore(tmp_path / "evidence")
    places, of_one, of_all = (
        WatchPlaces(evidence, "r"),
        FeedReader(evidence, "r"),
        FeedReader(evidence),
    )
    assert (of_one.read(), of_all.read(), of_one.ended) == ([], [], False)
    places.kept.mkdir(parents=True)
    places.spool.mkdir(parents=True)
    Feed(places.feed).push([first, first.model_copy(update={"time": None})])
    append(places.feed, '{"torn by a crash')
    assert of_one.read() == of_all.read() == [first]
    worse = first.model_copy(update={"severity": "critical"})
    Feed(places.feed).push([first, second, worse])
    places.spool.rmdir()
    assert of_one.read() == of_all.read() == [second, worse]
    assert (second.number, worse.number) == (2, 3)
    assert (of_one.read(), of_all.read(), of_one.ended, of_all.ended) == ([], [], True, False)
