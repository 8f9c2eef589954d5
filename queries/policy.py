"""Learns the tightest allow list that good runs fit."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

import tomli_w
from pydantic import Field

from ..core import globs
from ..core.errors import InputError
from ..core.escaping import visible
from ..core.manifest import Allow, Manifest
from ..core.policy_file import CONTACT_RULES, LISTS
from ..core.vocabulary import Severity
from ..graph import gate
from ..graph.recall import whole_run
from ..overlays.safety.allowances import Allowances
from ..overlays.safety.engine import all_hits
from ..provenance.run.run import Run
from .answers import Answer
from .hunts.rules import query_hits
from .reader import StoreReader
from .runs import runs_of_task
from .time_limit import rule_seconds

_PID = re.compile(r"(?:(?<=^/proc/)|(?<=/task/)|(?<=^pid ))\d+")


class Exemption(Answer):
    """One entry of a learned allow list, and why it is there."""

    key: str
    """`hosts`, or `rules.ID`."""
    pattern: str
    rule: str
    """The rule that would fire without it."""
    severity: Severity
    runs: list[str]
    """The runs that need it."""


class Policy(Answer):
    """An allow list under which the given runs raise no alert."""

    allow: Allow
    learned_from: list[str]
    entries: list[Exemption]
    leaks: list[str] = Field(default_factory=list[str])
    """Runs that leaked a decoy, which no list excuses."""


def learn(store: StoreReader, runs: Iterable[str] = (), task: str | None = None) -> Policy:
    """From these runs, together with all runs of `task`. Their own allow lists are ignored."""
    of_task = store.read(lambda tx: runs_of_task(tx, task)) if task else []
    chosen = list(dict.fromkeys([*runs, *of_task]))
    if not chosen:
        raise InputError("name the good runs to learn from, or a --task")
    entries: dict[tuple[str, str], Exemption] = {}
    leaks: list[str] = []
    for run in chosen:
        judged = store.ask(run, lambda s, _: whole_run(s.tx, s.properties, store.settings.filter))
        leaks += [run] if judged.manifest.leaks else []
        for entry in _needs(store, run, judged):
            known = entries.setdefault((entry.key, entry.pattern), entry)
            known.runs = list(dict.fromkeys([*known.runs, run]))
    ordered = [entries[key] for key in sorted(entries)]
    return Policy(allow=allow_of(ordered), learned_from=chosen, entries=ordered, leaks=leaks)


def _needs(store: StoreReader, id: str, run: Run) -> list[Exemption]:
    # Hosts come first, as code that git fetches from an allowed one needs no entry of its own.
    hosts = [entry for entry in _exemptions(store, id, run, Allow()) if entry.key == "hosts"]
    return [*hosts, *_exemptions(store, id, run, allow_of(hosts))]


def _exemptions(store: StoreReader, id: str, run: Run, allow: Allow) -> Iterator[Exemption]:
    allowed = Allowances(run.manifest.model_copy(update={"allow": allow}))
    rules, limits = store.settings.rules, gate.Limits(seconds=rule_seconds())
    ask = partial(gate.query, store.database, parameters={"run": id}, limits=limits)
    queried = (
        hit for rule in rules if rule.query for hit in query_hits(rule, id, run, allowed, ask)
    )
    for hit in (*all_hits(run, rules, allowed)[0], *queried):
        rule = hit.rule
        key = "hosts" if rule.id in CONTACT_RULES else f"rules.{rule.id}"
        exact = globs.escape(hit.name)
        pattern = exact if hit.act.connection else _PID.sub("*", run.routine.steady(exact))
        yield Exemption(key=key, pattern=pattern, rule=rule.id, severity=hit.severity, runs=[])


def allow_of(entries: list[Exemption]) -> Allow:
    allow = Allow(hosts=[], reads=[], writes=[], executes=[], rules={})
    for entry in entries:
        key, _, rule = entry.key.partition(".")
        patterns: list[str] = allow.rules.setdefault(rule, []) if rule else getattr(allow, key)
        patterns.append(entry.pattern)
    return allow


def as_toml(policy: Policy) -> str:
    """The table for a task.toml, with each entry's reason beside it."""
    lines = [f"# Learned from {quoted(', '.join(policy.learned_from))}. Read it before you use it."]
    lines += [f"# {quoted(run)} leaked a decoy, which no list excuses." for run in policy.leaks]
    return "\n".join([*lines, *tables(policy)]) + "\n"


def tables(policy: Policy) -> list[str]:
    lines = ["[spoor.allow]", *(line for key in LISTS for line in _array(policy, key))]
    if policy.allow.rules:
        keys = (f"rules.{rule}" for rule in policy.allow.rules)
        lines += ["", "[spoor.allow.rules]", *(line for k in keys for line in _array(policy, k))]
    return lines


def _array(policy: Policy, key: str) -> list[str]:
    name, total = key.removeprefix("rules."), len(policy.learned_from)
    items = [
        f"    {quoted(entry.pattern)},  # {entry.rule}, in {len(entry.runs)} of {total}"
        for entry in policy.entries
        if entry.key == key
    ]
    return [f"{name} = [", *items, "]"] if items else [f"{name} = []"]


def quoted(text: str) -> str:
    """A TOML string in which nothing can steer a terminal."""
    string = tomli_w.dumps({"k": text}).removeprefix("k = ").removesuffix("\n")
    return visible(string, spell=lambda character: f"\\U{ord(character):08x}")


def manifest_of(store: StoreReader, run: str | None = None, task: str | None = None) -> Manifest:
    """The run's manifest, or that of the task's latest run."""
    chosen = run or store.read(lambda tx: runs_of_task(tx, task or ""))[-1]
    return store.ask(chosen, lambda scope, _: scope.manifest)
