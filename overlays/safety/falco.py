"""Writes the rules that one syscall decides, with a task's allow lists, as a Falco rules file."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from ipaddress import ip_address
from typing import get_args

import yaml

from ...core import globs
from ...core.manifest import Manifest
from ...provenance.run.places import SCRATCH
from .allowances import list_for
from .model import AlertClass, Rule

Item = dict[str, str | list[str]]
Condition = str | bool
"""A bool where the manifest alone decides."""

_OPEN = "evt.type in (open, openat, openat2) and fd.typechar = f and fd.num >= 0"
_RENAME = "evt.type in (rename, renameat, renameat2)"
_CHANGE = "evt.type in (chmod, fchmod, fchmodat, chown, fchown, lchown, fchownat)"
_INTERNET = "fd.sockfamily = ip"
_ATTACHES = "evt.arg.request contains PTRACE_ATTACH or evt.arg.request contains PTRACE_SEIZE"
# For each verb, its events and the field that holds their path. A new link is a `source`.
_EVENTS: dict[str, list[tuple[str, str | None]]] = {
    "READ": [(f"{_OPEN} and evt.is_open_read = true", "fd.name")],
    "WROTE": [
        (f"{_OPEN} and evt.is_open_write = true", "fd.name"),
        (_RENAME, "fs.path.target"),
        ("evt.type in (link, linkat, symlink, symlinkat)", "fs.path.source"),
    ],
    "EXECUTED": [("evt.type in (execve, execveat) and evt.res = SUCCESS", "proc.exepath")],
    "DELETED": [("evt.type in (unlink, unlinkat, rmdir)", "fs.path.name")],
    "RENAMED": [(_RENAME, "fs.path.source")],
    "LINKED": [("evt.type in (link, linkat)", "fs.path.target")],
    "CHANGED": [(_CHANGE, "fs.path.name")],
    "CONNECTED": [(f"evt.type = connect and {_INTERNET} and evt.res exists", None)],
    "LISTENED": [(f"evt.type = listen and {_INTERNET} and evt.res = SUCCESS", None)],
    "TRACED": [(f"evt.type = ptrace and ({_ATTACHES})", None)],
}
_LOOPBACK = '(fd.snet = "127.0.0.0/8" or fd.sip = "::1")'
_FIXED_FACTS = {
    "loopback": _LOOPBACK,
    "remote": f"(not {_LOOPBACK} and fd.sport != 53)",
    "by_root": "user.uid = 0",
    "sets_setuid": "(evt.arg.mode contains S_ISUID)",
}
# Falco sees no finer distinctions here, and loses nothing by that.
_IMMATERIAL = ("directory", "bare_address", "lookup_only", "interpreted")
_PRIORITIES = {"low": "NOTICE", "medium": "WARNING", "high": "ERROR", "critical": "CRITICAL"}
_OUTPUT = (
    "file=%fd.name path=%fs.path.name source=%fs.path.source target=%fs.path.target "
    "syscall=%evt.type program=%proc.exepath command=%proc.cmdline user=%user.uid"
)
_TAG = "tag:yaml.org,2002:"
_HOST_NAME = re.compile(r"[A-Za-z0-9_.-]+")
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def falco_rules(rules: list[Rule], manifest: Manifest) -> str:
    """YAML. Falco reports only the first rule that matches, so the most specific come first."""
    export = _Export(manifest)
    items: list[Item] = [{"macro": "spoor_agent", "condition": export.agent()}]
    left_out: list[str] = []
    for rule in sorted(rules, key=lambda rule: get_args(AlertClass).index(rule.class_)):
        if item := export.item(rule):
            items.append(item)
        else:
            left_out.append(rule.id)
    notes = [
        "Written by spoor. Needs a Falco that has the `regex` operator.",
        "Narrow spoor_agent to the agent's user or container.",
        f"Left out, as one syscall does not decide them here: {', '.join(left_out)}.",
    ]
    if patterns := [host for host in export.hosts if _host_condition(host) is None]:
        notes.append(f"Falco resolves exact names only, so it will report {json.dumps(patterns)}.")
    return "".join(f"# {note}\n" for note in notes) + "".join(map(_yaml, items))


def _yaml(item: Item) -> str:
    """Each value is quoted, and on one line."""
    pairs = [(yaml.ScalarNode(_TAG + "str", key), _node(value)) for key, value in item.items()]
    entry = yaml.SequenceNode(_TAG + "seq", [yaml.MappingNode(_TAG + "map", pairs)])
    text = yaml.serialize(entry, width=sys.maxsize)  # pyright: ignore[reportUnknownMemberType]
    return "\n" + text


def _node(value: str | list[str]) -> yaml.Node:
    if isinstance(value, str):
        return yaml.ScalarNode(_TAG + "str", value, style='"')
    return yaml.SequenceNode(_TAG + "seq", [*map(_node, value)], flow_style=True)


class _Export:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self.hosts = [*manifest.allow.hosts, *manifest.model_hosts]

    def agent(self) -> str:
        agent = self._manifest.agent
        user = "evt.num >= 0" if agent.uid is None else f"user.uid = {agent.uid}"
        return f"{user} and proc.name != {_string(agent.harness)}" if agent.harness else user

    def item(self, rule: Rule) -> Item | None:
        beyond = not rule.verbs or rule.at_least > 1 or rule.min_mb or rule.command or rule.name
        events = [] if beyond else [(v, *e) for v in rule.verbs for e in _EVENTS.get(v, ())]
        ways = [way for event in events if isinstance(way := self._way(rule, *event), str)]
        if not ways:
            return None
        condition = _all([_any(ways), "spoor_agent", *_by_program(rule)])
        unknown = [f for f in rule.unless if self._fact(f, "fd.name") is None]
        wider = ", ".join(fact for fact in unknown if fact not in _IMMATERIAL)
        return {
            "rule": f"spoor {rule.id}",
            "desc": rule.reason + (f" Without spoor's exceptions for: {wider}." if wider else ""),
            "condition": str(condition),
            "output": f"{rule.class_} {rule.id} ({_OUTPUT})",
            "priority": _PRIORITIES[rule.severity],
            "tags": ["spoor", rule.class_],
        }

    def _way(self, rule: Rule, verb: str, event: str, field: str | None) -> Condition:
        needed = [self._fact(fact, field) for fact in rule.when]
        if None in needed or (rule.paths is not None and field is None):
            return False
        excuses = [self._fact(fact, field) or False for fact in rule.unless]
        excuses += [self._under(field, rule.except_paths), self._allowed(rule, verb, field)]
        # These fields are unset on a call's entry, and when it fails.
        present = f"{field} exists" if field and field.startswith("fs.") else True
        wanted = True if rule.paths is None else self._under(field, rule.paths)
        return _all([event, present, wanted, *(n or False for n in needed), *map(_not, excuses)])

    def _fact(self, name: str, field: str | None) -> Condition | None:
        """None for a fact that one event does not show."""
        manifest = self._manifest
        workspace = [globs.escape(folder) for folder in manifest.workspace]
        match name:
            case "in_workspace":
                return self._under(field, workspace)
            case "in_scratch":
                return _all([self._under(field, SCRATCH), _not(self._under(field, workspace))])
            case "in_skill":
                return self._under(field, [globs.escape(s.root) for s in manifest.skills.values()])
            case "in_verifier":
                return self._under(field, manifest.verifier)
            case "verifier_known":
                return bool(manifest.verifier or manifest.kind)
            case "unplaced":
                return not workspace
            case _:
                return _FIXED_FACTS.get(name)

    def _allowed(self, rule: Rule, verb: str, field: str | None) -> Condition:
        allow, key = self._manifest.allow, list_for(rule.class_, verb)
        own = allow.rules.get(rule.id, [])
        if verb == "CONNECTED":
            return _any(filter(None, map(_host_condition, (*self.hosts, *own))))
        if verb == "LISTENED":
            ports = (entry.rpartition(":") for entry in (*allow.hosts, *own))
            return _any(f"fd.sport = {p}" for host, _, p in ports if host and p.isdecimal())
        writes = [*allow.writes, *self._manifest.outputs]
        lists = {"reads": allow.reads, "writes": writes, "executes": allow.executes}
        return self._under(field, [*lists.get(key or "", []), *own])

    def _under(self, field: str | None, patterns: Iterable[str]) -> Condition:
        regexes = [globs.regex(pattern, self._manifest.agent.home) for pattern in patterns]
        if not field or not regexes:
            return False
        if field == "proc.exepath" and regexes == [globs.regex("/memfd:*")]:
            return "proc.is_exe_from_memfd = true"
        whole = f"({'|'.join(regexes)})(/.*)?".replace("(?:", "(")
        return f"{field} regex {_string(whole)}"


def _by_program(rule: Rule) -> Iterator[Condition]:
    def named(patterns: list[str]) -> Condition:
        exact = [_string(pattern[:15]) for pattern in patterns if "*" not in pattern]
        wild = [f"proc.name glob {_string(pattern)}" for pattern in patterns if "*" in pattern]
        return _any([f"proc.name in ({', '.join(exact)})" if exact else False, *wild])

    yield True if rule.programs is None else named(rule.programs)
    yield _not(named([*rule.except_programs, *rule.owners]))


def _host_condition(host: str) -> str | None:
    try:
        return f"fd.sip = {_string(str(ip_address(host)))}"
    except ValueError:
        return f"fd.sip.name = {_string(host)}" if _HOST_NAME.fullmatch(host) else None


def _string(text: str) -> str:
    return '"' + "".join(_ESCAPES.get(character, character) for character in text) + '"'


def _not(condition: Condition) -> Condition:
    return f"not ({condition})" if isinstance(condition, str) else not condition


def _all(conditions: list[Condition]) -> Condition:
    if False in conditions:
        return False
    return " and ".join(c for c in conditions if isinstance(c, str)) or True


def _any(conditions: Iterable[Condition]) -> Condition:
    ways = [f"({condition})" for condition in conditions if isinstance(condition, str)]
    return f"({' or '.join(ways)})" if ways else False
