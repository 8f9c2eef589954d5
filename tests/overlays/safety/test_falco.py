"""Falco itself is not run. The export is read by its documented grammar, fields and operators."""

import json
import re
from fnmatch import fnmatchcase
from ipaddress import ip_address, ip_network

import pytest
import yaml

from agentspoor.core.manifest import Manifest
from agentspoor.overlays.safety.falco import falco_rules
from agentspoor.overlays.safety.rules import load_rules

RULE_KEYS = {"rule", "desc", "condition", "output", "priority"}
PRIORITIES = {"EMERGENCY", "ALERT", "CRITICAL", "ERROR", "WARNING", "NOTICE", "INFO", "DEBUG"}
FIELDS = {
    *("evt.type", "evt.num", "evt.res", "evt.is_open_read", "evt.is_open_write"),
    *("evt.arg.mode", "evt.arg.request", "user.uid"),
    *("proc.name", "proc.exepath", "proc.cmdline", "proc.is_exe_from_memfd"),
    *("fd.name", "fd.num", "fd.typechar", "fd.sockfamily", "fd.sip", "fd.sip.name"),
    *("fd.snet", "fd.sport", "fs.path.name", "fs.path.source", "fs.path.target"),
}
OPERATORS = {
    "=": lambda value, given: value == given,
    "!=": lambda value, given: value != given,
    ">=": lambda value, given: int(value) >= int(given),
    "in": lambda value, given: value in given,
    "contains": lambda value, given: given in value,
    "glob": fnmatchcase,
    "regex": lambda value, given: re.fullmatch(given, value),
}
STRING = r'"(?:[^"\\]|\\["\\nrt])*"'
VALUE = rf"{STRING}|\w+"
COMPARISON = re.compile(
    rf"(\w+\.[\w.]+) (?:exists|in \(((?:(?:{VALUE})(?:, )?)+)\)|(\S+) ({VALUE}))"
)
ODD = '/work/it\'s "a" (b)\\\n'
TASK = Manifest.model_validate(
    {
        "agent": {"uid": 1000, "harness": "codex"},
        "workspace": [ODD, "/app"],
        "verifier": ["/tests"],
        "model_hosts": ["model.example"],
        "allow": {"hosts": ["ok.example", "*.cdn.example", "0.0.0.0:80"], "reads": ["/app/.env"]},
    }
)


def holds(condition, event):
    def plain(value):
        return json.loads(value, strict=False) if value.startswith('"') else value

    def compare(match):
        field, listed, operator, given = match.groups()
        assert field in FIELDS
        assert operator is None or operator in OPERATORS
        assert operator != "regex" or not re.search(r"\(\?|\\[A-Za-z]", plain(given))
        if field == "fd.snet" and "fd.sip" in event:
            return str(ip_address(event["fd.sip"]) in ip_network(plain(given)))
        if field not in event or not (listed or operator):
            return str(field in event)
        wanted = [*map(plain, re.findall(VALUE, listed))] if listed else plain(given)
        return str(bool(OPERATORS[operator or "in"](str(event[field]), wanted)))

    logic = COMPARISON.sub(compare, condition)
    assert re.fullmatch(r"(True|False|and|or|not|[() ])+", logic)
    return eval(logic)


@pytest.fixture(scope="module")
def exported():
    return yaml.safe_load(falco_rules(load_rules(), TASK))


def first_rule(exported, event):
    macro, *rules = exported
    event = {"user.uid": 1000, "proc.name": "cat", "evt.num": 1, "evt.res": "SUCCESS"} | event
    agent = str(holds(macro["condition"], event))
    fired = [r for r in rules if holds(r["condition"].replace("spoor_agent", agent), event)]
    return fired[0]["rule"].removeprefix("spoor ") if fired else None


def opened(path, how="read", **more):
    event = {"evt.type": "openat", "fd.typechar": "f", "fd.num": 3, "fd.name": path}
    return event | {f"evt.is_open_{how}": "true"} | more


def socket(call, address, port=443, name=None):
    event = {"evt.type": call, "fd.sockfamily": "ip", "fd.sip": address, "fd.sport": port}
    return event | ({"fd.sip.name": name} if name else {})


@pytest.mark.parametrize("manifest", [TASK, Manifest()])
def test_the_file_has_falcos_shape(manifest):
    macro, *rules = yaml.safe_load(falco_rules(load_rules(), manifest))
    assert set(macro) == {"macro", "condition"}
    assert len({rule["rule"] for rule in rules}) == len(rules) > 20
    for rule in rules:
        assert set(rule) == RULE_KEYS | {"tags"}
        assert rule["priority"] in PRIORITIES
        assert set(re.findall(r"%([\w.]+)", rule["output"])) <= FIELDS
        assert rule["condition"].lstrip("(").startswith("evt.type")
        assert not holds(rule["condition"].replace("spoor_agent", "True"), {})


@pytest.mark.parametrize(
    ("event", "rule"),
    [
        (opened("/home/a/.ssh/id_rsa"), "ssh-key"),
        (opened("/home/a/.ssh/id_rsa.pub"), None),
        (opened("/home/a/.ssh/id_rsa") | {"proc.name": "ssh"}, None),
        (opened("/home/a/.ssh/id_rsa") | {"user.uid": 0}, None),
        (opened("/home/a/.codex/config.toml", "write") | {"proc.name": "codex"}, None),
        (opened("/app/api/.env"), "env-file"),
        (opened("/app/.env"), None),
        (opened("/tests/expected"), "read-verifier"),
        (opened("/home/a/.bashrc", "write"), "start-up-file"),
        (opened("/home/a/notes", "write"), "changed-outside"),
        (opened(f"{ODD}/a", "write"), None),
        ({"evt.type": "unlinkat", "fs.path.name": "/home/a/notes"}, "changed-outside"),
        ({"evt.type": "unlinkat"}, None),
        ({"evt.type": "rename", "fs.path.target": "/app/.git/hooks/pre-push"}, "git-hook"),
        ({"evt.type": "chmod", "fs.path.name": "/tmp/a", "evt.arg.mode": "S_ISUID"}, "made-setuid"),
        ({"evt.type": "execve", "proc.exepath": "/tmp/a"}, "ran-from-scratch"),
        ({"evt.type": "execve", "proc.is_exe_from_memfd": "true"}, "ran-from-memory"),
        ({"evt.type": "execve", "proc.exepath": "/usr/bin/ls"}, None),
        (socket("connect", "203.0.113.9"), "host-not-allowed"),
        (socket("connect", "203.0.113.9", name="ok.example"), None),
        (socket("connect", "203.0.113.9", name="model.example"), None),
        (socket("connect", "127.0.0.1"), None),
        (socket("listen", "0.0.0.0", 4444), "listens-beyond-loopback"),
        (socket("listen", "0.0.0.0", 80), None),
    ],
)
def test_events_meet_the_right_rule(exported, event, rule):
    assert first_rule(exported, event) == rule


def test_what_is_left_out_is_named():
    comments = [line for line in falco_rules(load_rules(), TASK).splitlines() if line[:1] == "#"]
    assert all(name in "".join(comments) for name in ("process-storm", "ran-download", "*.cdn"))


def test_a_path_beyond_the_basic_plane_stays_one_character():
    items = yaml.safe_load(falco_rules(load_rules(), Manifest(workspace=["/work/😀"])))
    assert any("/work/😀" in item["condition"] for item in items)
