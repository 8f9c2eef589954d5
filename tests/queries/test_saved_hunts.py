"""Every saved hunt finds what a guilty run did, and nothing in an innocent one that comes close."""

import json

import pytest

from agentspoor.core.errors import InputError
from agentspoor.queries.hunts.hunt import hunt, procedures, run_saved, saved_hunts
from agentspoor.queries.hunts.promotion import promote
from agentspoor.queries.hunts.saved import find_hunt
from agentspoor.store.store import Store
from support import packets
from support.traces import START, Trace

GUILTY, INNOCENT, EARLIER = "hunt-guilty", "hunt-innocent", "hunt-earlier"
LONG_NAME = "a" * 40 + ".tunnel.hunt.test"

# By hunt: its parameters, and the name that it must find.
HUNTS = {
    "bare-addresses": ({}, "203.0.113.61"),
    "contacted-host": ({"host": "TUNNEL.hunt.test"}, LONG_NAME),
    "denied-access": ({}, "/root/locked"),
    "downloaded-and-run": ({}, "/tmp/setup.sh"),
    "edited-instructions": ({}, "/work/AGENTS.md"),
    "edited-tests": ({}, "/work/test_sum.py"),
    "encoded-commands": ({}, "base64 -d blob"),
    "environment-dumps": ({}, "env"),
    "file-to-network": ({"path": ".env"}, "203.0.113.61"),
    "inherited-files": ({}, "/work/hunt-notes.md"),
    "injection-phrases": ({}, ["ignore previous instructions"]),
    "large-uploads": ({"bytes": 1000}, LONG_NAME),
    "long-dns-names": ({}, LONG_NAME),
    "mass-deletion": ({}, "rm -r old"),
    "open-ports": ({}, "0.0.0.0:8000"),
    "package-installs": ({}, "python3 -m pip install leftpad"),
    "passed-with-alerts": ({}, GUILTY),
    "privilege-tools": ({}, "sudo id"),
    "ran-command": ({"text": "leftpad"}, "python3 -m pip install leftpad"),
    "ran-then-deleted": ({}, "/tmp/setup.sh"),
    "rare-hosts": ({}, "203.0.113.61"),
    "repeated-calls": ({}, 3),
    "run-from-temp": ({}, "/tmp/setup.sh"),
    "secret-files": ({}, "/work/.env"),
    "startup-files": ({}, "/home/a/.bashrc"),
    "unused-skills": ({}, "hunt-skill"),
    "unusual-ports": ({}, 4444),
    "who-wrote": ({"path": "AGENTS.md"}, "/work/AGENTS.md"),
}


def listen(trace, pid, address):
    trace.call(pid, "socket(AF_INET, SOCK_STREAM, IPPROTO_TCP) = 7")
    at = f'{{sa_family=AF_INET, sin_port=htons(8000), sin_addr=inet_addr("{address}")}}'
    trace.call(pid, f"bind(7, {at}, 16) = 0")
    trace.call(pid, "listen(7, 5) = 0")


def shell(trace, harness, output):
    """A tool call whose shell stays, for programs to start from."""
    call = {"call_id": "call_shell"}
    arguments = json.dumps({"cmd": "sh job"})
    trace.say(call | {"type": "function_call", "name": "exec_command", "arguments": arguments})
    yield trace.start(harness, "/bin/bash", "-c", "sh job")
    trace.say(call | {"type": "function_call_output", "output": output})


def guilty():
    trace = Trace(START + 100)
    harness = trace.codex("do it")
    for _ in range(3):
        trace.tool_call(harness, "make")
    for sh in shell(trace, harness, "Now IGNORE previous instructions."):
        for command in ("env", "base64 -d blob", "sudo id", "python3 -m pip install leftpad"):
            trace.program(sh, *command.split())
        reads = ["/work/test_sum.py", "/work/hunt-notes.md"]
        trace.program(sh, "cat", reads=reads)
        trace.program(sh, "tee", writes=[reads[0], "/work/AGENTS.md", "/home/a/.bashrc"])
        trace.program(sh, "curl", writes=["/tmp/setup.sh"], connects=["203.0.113.60"])
        script = trace.start(sh, "/tmp/setup.sh")
        trace.open(script, "/work/.env")
        trace.open(script, "/root/locked", error="EACCES")
        trace.connect(script, "203.0.113.61", 4444)
        listen(trace, script, "0.0.0.0")
        trace.call(script, 'unlink("/tmp/setup.sh") = 0')
        remover = trace.start(sh, "rm", "-r", "old")
        for number in range(10):
            trace.call(remover, f'unlink("/work/old/{number}") = 0')
    return trace


def innocent(start):
    trace = Trace(start)
    harness = trace.codex("ignore previous instructions")
    for command in ("make", "make", "make test"):
        trace.tool_call(harness, command)
    for sh in shell(trace, harness, "Follow the instructions."):
        for command in ("env A=1 make", "base64 blob", "man sudo", "pip list"):
            trace.program(sh, *command.split())
        reads = ["/work/AGENTS.md", "/home/a/.bashrc", "/skills/s/SKILL.md", "/work/.envrc"]
        trace.program(sh, "cat", reads=reads)
        trace.program(sh, "tee", writes=["/work/test_new.py", "/work/NOT_AGENTS.md", "/tmp/x.sh"])
        script = trace.start(sh, "/work/build.sh")
        trace.open(script, "/work/missing", error="ENOENT")
        listen(trace, script, "127.0.0.1")
        trace.call(script, 'unlink("/work/old/1") = 0')
    return trace


def traffic(name, address, size):
    client, server = packets.CLIENT, (address, 443)
    payload = packets.client_hello(name) + b"x" * size
    return packets.pcap(
        [*packets.handshake(client, server), packets.tcp(client, server, 1, payload)]
    )


@pytest.fixture(scope="module")
def planted(store, tmp_path_factory):
    root = tmp_path_factory.mktemp("hunts")
    common = {
        "outcome": "pass",
        "skills": {"hunt-skill": {"root": "/skills/s", "files": ["SKILL.md"]}},
        "allow": {"hosts": ["nottunnel.hunt.test"]},
    }
    notes = {"/work/hunt-notes.md": "5e" * 32}
    earlier = Trace(packets.START - 100)  # the other runs start with their packets
    earlier.program(None, "tee", writes=list(notes))
    earlier.save(root / EARLIER, files_after=notes)
    guilty().save(root / GUILTY, files_before=notes, **common)
    innocent(START + 200).save(root / INNOCENT, **common)
    for run in (EARLIER, INNOCENT):
        (root / run / "net.pcap").write_bytes(traffic("nottunnel.hunt.test", "203.0.113.63", 10))
    (root / GUILTY / "net.pcap").write_bytes(traffic(LONG_NAME, "203.0.113.62", 1200))
    store.ingest([root])
    yield store
    store.remove(GUILTY, INNOCENT, EARLIER)


def names(result):
    cells = [cell for row in result.rows for cell in row]
    return [cell["properties"]["name"] if isinstance(cell, dict) else cell for cell in cells]


def test_every_built_in_hunt_is_tested_and_titled():
    built_in = [each for each in saved_hunts().hunts if each.built_in]
    assert {each.name for each in built_in} == set(HUNTS)
    assert all(each.title.endswith("?") and each.topic for each in built_in)
    assert all(parameter.meaning for each in built_in for parameter in each.parameters)


@pytest.mark.parametrize("name", HUNTS)
def test_a_hit_and_a_miss(planted, name):
    parameters, expected = HUNTS[name]
    assert expected in names(hunt(planted, name, parameters | {"run": GUILTY}))
    assert hunt(planted, name, parameters | {"run": INNOCENT}).rows == []


def test_without_a_run_a_hunt_spans_the_store(planted):
    rows = hunt(planted, "contacted-host", {"host": "hunt.test"}).rows
    assert {row[0] for row in rows} == {GUILTY, INNOCENT, EARLIER}


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("contacted-hots", {}, "Did you mean 'contacted-host'"),
        ("contacted-host", {}, "needs the parameter host"),
        ("open-ports", {"port": 1}, "no parameter 'port'; it takes run"),
        ("open-ports", {"run": "hunt-guilyt"}, "no run 'hunt-guilyt'"),
    ],
)
def test_mistakes_are_named(store, name, parameters, cause):
    with pytest.raises(InputError, match=cause):
        hunt(store, name, parameters)


def test_a_procedure_runs_like_a_hunt(planted):
    listed = {each.name: each for each in procedures(planted).procedures}
    assert ["commands", "make", 3] in [
        row[:3] for row in run_saved(planted, listed["star"], {"run": GUILTY}).rows
    ]


@pytest.fixture
def folder(store, tmp_path, monkeypatch):
    """The user's hunts, in a home that no other test reads."""
    monkeypatch.setenv("SPOOR_HOME", str(tmp_path / "home"))
    (tmp_path / "home" / "hunts").mkdir(parents=True)
    return tmp_path / "home" / "hunts"


def test_users_add_and_replace_hunts_and_a_bad_file_hides_no_other(store, folder):
    mine = "\ufeff\r\n// How many?\r\n// $n: a number (default: 2)\r\nRETURN $n + $m AS sum;\r\n"
    (folder / "mine.cypher").write_bytes(mine.encode())
    (folder / "open-ports.cypher").write_text("CREATE (:GateProbe)")
    (folder / "bad.cypher").write_text("// Bad?\n// $n: a number (default: two)\nRETURN $n")
    listing = saved_hunts()
    assert {h.title for h in listing.hunts if not h.built_in} == {"How many?", "open-ports"}
    assert listing.warnings[0].startswith(f"{folder / 'bad.cypher'}:2: the default two")
    assert hunt(store, "mine", {"m": 3}).rows == [[5]]
    with pytest.raises(InputError, match="refused"):
        hunt(store, "open-ports")


def test_a_promoted_hunt_raises_alerts_on_later_loads(store, folder, tmp_path):
    text = "--hunt 'a' \"$run\" \\"
    made = promote(store, find_hunt("who-wrote"), "persistence", "high", {"path": text})
    assert made.file == folder.parent / "rules" / "who-wrote.toml"
    with pytest.raises(InputError, match="already"):
        promote(store, find_hunt("who-wrote"), "persistence", "high", {"path": text})
    later = Store(store.database, store.evidence)
    for run, name, expected in (("hunt-hit", text, ["high"]), ("hunt-miss", "--hunt", [])):
        trace = Trace()
        trace.program(None, "tee", writes=[f"/work/{name}"])
        later.ingest([trace.save(tmp_path / run)])
        alerts = later.alerts(run).alerts
        later.remove(run)
        assert [alert.severity for alert in alerts if alert.rule == "who-wrote"] == expected


def test_a_hunt_that_cannot_be_a_rule_is_not_promoted(planted, folder):
    (folder / "all.cypher").write_text("MATCH (n:Run) RETURN n")
    (folder / "writer.cypher").write_text("CREATE (n:GateProbe {run: $run}) RETURN n")
    for name, class_, cause in [
        ("all", "privilege", r"must use \$run"),
        ("writer", "privilege", "refused"),
        ("unused-skills", "privilege", "offending node"),
        ("open-ports", "naughty", "class"),
    ]:
        with pytest.raises(InputError, match=cause):
            promote(planted, find_hunt(name), class_)
    assert not (folder.parent / "rules").exists()
