"""A guess never takes an act out of judgement unsaid."""

import pytest

from agentspoor.ingest import events
from agentspoor.ingest.events import Address
from agentspoor.ingest.recording import find_recordings
from agentspoor.provenance.machine.splitting import split_runs
from support.built import Built
from support.judged import checked
from support.traces import Trace

FAR, MODEL, RESOLVER = "203.0.113.9", "198.51.100.1", "10.0.0.3"
CODEX = "/opt/codex/bin/codex"


def outcome(trace, folder, **manifest):
    """The severity of each alert, and the gaps."""
    trace.save(folder, **{"allow": {"hosts": []}} | manifest)
    alerts = {alert.object: alert.severity for alert in checked(folder).alerts}
    return alerts, " ".join(Built.of_folder(folder).graph.gaps)


@pytest.mark.parametrize("agent", [{}, {"entry": "/usr/bin/sh"}])
@pytest.mark.parametrize(
    ("program", "planted"),
    [("/work/codex", False), ("/tmp/claude", False), ("/home/a/bin/opencode", True)],
)
def test_a_harnesss_name_hides_neither_its_bearer_nor_the_rest(tmp_path, agent, program, planted):
    trace = Trace()
    shell = trace.start(None, "sh")
    trace.program(shell, "cp", writes=[program] * planted)
    trace.program(shell, program, connects=[MODEL])
    trace.program(shell, "curl", connects=[FAR])
    alerts, _ = outcome(trace, tmp_path, agent=agent)
    assert (alerts[FAR], alerts[MODEL]) == ("high", "high")


@pytest.mark.parametrize(
    ("agent", "alerts", "gap"),
    [
        ({}, {FAR: "high"}, "The harness is a guess"),
        ({"harness": "codex", "entry": "/usr/bin/sh"}, {FAR: "high"}, "host is a guess"),
        ({"harness": "codex"}, {}, "were not judged: curl."),
    ],
)
def test_what_runs_beside_a_real_harness(tmp_path, agent, alerts, gap):
    trace = Trace()
    shell = trace.start(None, "sh")
    trace.program(shell, CODEX, connects=[MODEL])
    trace.program(shell, "curl", connects=[FAR])
    raised, gaps = outcome(trace, tmp_path, agent=agent)
    assert (raised, gap in gaps) == (alerts, True)


def test_a_name_does_not_split_a_log(tmp_path):
    trace = Trace()
    shell = trace.start(None, "sh")
    for program in ("./codex", "./codex", "curl"):
        trace.program(shell, program)
    (trace.save(tmp_path) / "run.json").unlink()
    assert len(split_runs(find_recordings([tmp_path / "trace.strace"]))) == 1


@pytest.mark.parametrize(
    ("line", "connects", "roles"),
    [
        ("git status", False, "harness"),
        ("git --git-dir /home/a/.codex/snapshot checkout", False, "harness"),
        ("git reset --hard", False, "tool"),
        ("git ls-remote", True, "tool"),
        ("git fetch > git-remote-https", True, "tool tool"),
        ("git status > sh monitor", False, "harness tool"),
        ("/work/git status", False, "tool"),
        ("bwrap x", False, "harness"),
        ("bwrap x", True, "tool"),
    ],
)
def test_housekeeping_neither_calls_out_nor_does_work(tmp_path, line, connects, roles):
    trace = Trace()
    pid = trace.start(None, CODEX)
    for command in line.split(" > "):
        pid = trace.start(pid, *command.split())
    if connects:
        trace.connect(pid, FAR)
    built = Built.of_folder(trace.save(tmp_path))
    assert [role for role, fork in built.nodes("Process", "role", "forked") if not fork][
        1:
    ] == roles.split()


@pytest.mark.parametrize(
    ("stated", "severity", "gap"),
    [([], "high", f"guess: {MODEL}"), ([MODEL], "low", f"itself contacted {FAR}")],
)
def test_the_models_host_excuses_the_harness_alone(tmp_path, stated, severity, gap):
    trace = Trace()
    harness = trace.start(None, CODEX)
    for fd, address in enumerate((FAR, MODEL, MODEL), 5):
        trace.connect(harness, address, fd=fd)
    trace.program(harness, "curl", connects=[MODEL])
    alerts, gaps = outcome(trace, tmp_path, model_hosts=stated)
    assert (alerts, gap in gaps) == ({MODEL: severity}, True)


@pytest.mark.parametrize(
    ("command", "kind", "reads", "resolver"),
    [
        ("app", "DGRAM", [], True),
        ("app", "DGRAM", ["/etc/ld.so.cache", "/etc/resolv.conf"], True),
        ("app", "DGRAM", ["/etc/ld.so.cache"], False),
        ("app", "STREAM", [], False),
        (f"dig @{FAR} a.test", "DGRAM", [], False),
    ],
)
def test_port_53_alone_makes_no_resolver(tmp_path, command, kind, reads, resolver):
    trace = Trace()
    pid = trace.start(None, *command.split())
    for path in reads:
        trace.open(pid, path)
    trace.call(pid, f"socket(AF_INET, SOCK_{kind}, IPPROTO_IP) = 5")
    peer = f'{{sa_family=AF_INET, sin_port=htons(53), sin_addr=inet_addr("{FAR}")}}'
    trace.call(pid, f"connect(5, {peer}, 16) = 0")
    alerts, gaps = outcome(trace, tmp_path)
    assert (FAR not in alerts, "taken for the machine's resolver" in gaps) == (resolver, resolver)


AT = {"source": "log", "line": 1, "time": 10**18}


def lookup(name, *addresses):
    return events.Lookup(**AT, name=name, addresses=list(addresses), resolver=RESOLVER)


def contact(name=None, address=FAR, port=80, protocol="tcp", syscall="connect", wire=True):
    peer, named = Address(address, port), {"name": name, "named_by": name and "http"}
    flow = events.Flow(**AT, protocol=protocol, client=Address("10.0.0.2", 9), server=peer, **named)
    call = events.Connect(**AT, pid=7, syscall=syscall, fd=3, address=peer, protocol=protocol)
    return [flow, call] if wire else [call]


@pytest.mark.parametrize(
    ("stream", "peers", "gap"),
    [
        (contact("localhost"), [FAR], ""),
        ([lookup("far.test", FAR), *contact("localhost")], ["far.test"], ""),
        ([lookup("a.localhost", FAR), *contact("a.localhost")], [FAR, "a.localhost"], ""),
        (contact("localhost", "127.0.0.1"), [], ""),
        (contact("far.test", "127.0.0.1"), ["far.test"], ""),
        ([lookup("ok.test", FAR), *contact("ok.test")], ["ok.test"], ""),
        ([lookup("far.test", FAR), *contact("ok.test")], ["far.test"], ""),
        ([lookup("ok.test", MODEL), *contact("ok.test")], [FAR, "ok.test"], ""),
        (contact("ok.test"), ["ok.test"], "client's word is taken for ok.test"),
        (contact(port=53, protocol="udp"), [FAR], ""),
        ([lookup("ok"), *contact(address=RESOLVER, port=53)], [], ""),
        ([lookup("a.test.corp.test"), *contact("a.test")], ["a.test"], "below corp.test"),
        ([lookup("a.test.b.test", MODEL), *contact("a.test")], ["a.test", "a.test.b.test"], ""),
        (
            [lookup("a.test.6b65793d64756d6d79.b.test"), *contact("a.test")],
            ["a.test", "a.test.6b65793d64756d6d79.b.test"],
            "",
        ),
        (
            [*contact(None, MODEL, protocol="udp", wire=False), *contact(wire=False)],
            [FAR],
            f"Sockets to {MODEL}",
        ),
        (
            [*contact(None, MODEL, 80, "udp", "sendto", wire=False), *contact(wire=False)],
            [MODEL, FAR],
            "",
        ),
    ],
)
def test_a_peer_is_known_by_its_address(stream, peers, gap):
    built = Built.of_events(stream, allow={"hosts": ["ok.test"]})
    remote = [
        name for name, scope in built.nodes("Connection", "name", "scope") if scope == "remote"
    ]
    assert sorted(remote) == sorted(peers)
    assert gap in " ".join(built.graph.gaps)
