"""Reads the packs of rules, and tries each rule on its own examples."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError
from ...core.home import home
from ...core.manifest import Manifest
from ...core.settings import read_setting
from ..scope import Act, hint
from .conduct import Conduct
from .facts import Facts
from .matching import SECOND, matches
from .model import Example, Pack, Rule

__all__ = ["Rule", "faults", "load_rules"]

BUILT_IN = Path(__file__).with_name("pack")
EXAMPLE_RUN = Manifest.model_validate(
    {"workspace": ["/work"], "verifier": ["/tests"], "allow": {"hosts": ["ok.example"]}}
)


def load_rules() -> list[Rule]:
    """The built-in rules, then those in SPOOR_HOME/rules. One with the same id replaces another."""
    rules: dict[str, Rule] = {}
    for path in (*sorted(BUILT_IN.glob("*.toml")), *sorted((home() / "rules").glob("*.toml"))):
        pack = read_setting(path, Pack)
        for id in pack.disable:
            if rules.pop(id, None) is None:
                raise InputError(f"disable: no rule is {id!r}.{hint(id, list(rules))}", file=path)
        for rule in pack.rule:
            if path.parent != BUILT_IN and (fault := next(faults(rule), None)):
                raise InputError(f"rule {rule.id}: {fault}", file=path)
            rules[rule.id] = rule
    return list(rules.values())


def faults(rule: Rule) -> Iterator[str]:
    """The examples on which the rule does not do what they say."""
    for example in rule.matches:
        if not _fires(rule, example):
            yield f"it does not match its example {example.name} by `{example.by}`"
    for example in rule.passes:
        if _fires(rule, example):
            yield f"it matches {example.name} by `{example.by}`, which should pass"


def _fires(rule: Rule, example: Example) -> bool:
    acts = [_act(rule, example, repeat) for repeat in range(example.times)]
    # A rule for runs that name no verifier needs such a run.
    unknown: dict[str, list[str]] = {"verifier": []} if "verifier_known" in rule.unless else {}
    manifest = EXAMPLE_RUN.model_copy(update=unknown)
    run = Conduct(acts, manifest, ["network"])
    return bool(matches([rule], acts, Facts(run, acts, example.given)))


def _act(rule: Rule, example: Example, repeat: int) -> Act:
    start = SECOND + round(repeat * example.every * SECOND)
    when = {"first": start, "last": start + round(example.lasts * SECOND)}
    edge = {"count": 1, "evidence": f"example:{repeat}", **when, **example.edge}
    program = posixpath.basename(example.by.partition(" ")[0])
    actor = {"id": f"actor-{repeat}", "program": program, "name": example.by, "cwd": "/work"}
    object = {"id": "object", "name": example.name, "existed": True, **example.object}
    return Act(example.verb or rule.verbs[0], edge, actor | {"uid": 1000}, object)
