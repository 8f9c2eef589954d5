"""Tries a rule on its own examples, each of which is made a small Run."""

import posixpath
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from ...core.manifest import Manifest
from ...provenance.edges import Act
from ...provenance.entities import Connection, Entity, File, Listener, Pipe, Process
from ...provenance.run.routine import Filter
from ...provenance.run.run import Run
from .allowances import Allowances
from .facts import Facts
from .matching import SECOND, matches
from .model import Example, Rule

EXAMPLE_RUN = Manifest.model_validate(
    {"workspace": ["/work"], "verifier": ["/tests"], "allow": {"hosts": ["ok.example"]}}
)

_OF_A_CONNECTION = {"scope", "protocol", "named_by", "inbound", "port", "address"}


def faults(rule: Rule) -> Iterator[str]:
    """The examples on which the rule does not do what they say."""
    for example in rule.matches:
        if not _fires(rule, example):
            yield f"it does not match its example {example.name} by `{example.by}`"
    for example in rule.passes:
        if _fires(rule, example):
            yield f"it matches {example.name} by `{example.by}`, which should pass"


def _fires(rule: Rule, example: Example) -> bool:
    object = _object(example)
    acts = [_act(rule, example, object, repeat) for repeat in range(example.times)]
    # A rule for runs that name no verifier needs such a run.
    unknown: dict[str, list[str]] = {"verifier": []} if "verifier_known" in rule.unless else {}
    manifest = EXAMPLE_RUN.model_copy(update=unknown)
    run = Run(manifest, ["network"], Filter(), acts=acts)
    return bool(matches([rule], acts, Facts(run, acts, Allowances(manifest), example.given)))


def _object(example: Example) -> Entity:
    """Its properties tell what it is. A peer is remote only if the example says so."""
    given: dict[str, Any] = {"name": example.name, **example.object}
    if given.get("label") == "Pipe":
        return Pipe(name=given["name"])
    if _OF_A_CONNECTION & given.keys():
        return Connection(**_known(Connection, {"evidence": "", "scope": "loopback"} | given))
    if "loopback" in given:
        return Listener(name=given["name"], loopback=given["loopback"], endpoint=0)
    return File(**_known(File, {"existed": True} | given))


def _act(rule: Rule, example: Example, object: Entity, repeat: int) -> Act:
    program = posixpath.basename(example.by.partition(" ")[0])
    actor = Process(
        name=example.by, program=program, cwd="/work", uid=1000, pid=-1, tick=0, evidence=""
    )
    start = SECOND + round(repeat * example.every * SECOND)
    when = {"first": start, "last": start + round(example.lasts * SECOND)}
    edge = {"evidence": f"example:{repeat}", **when, **example.edge}
    ends = {"verb": example.verb or rule.verbs[0], "actor": actor, "object": object}
    return Act(**_known(Act, edge | ends))


def _known(kind: type[Act | Entity], given: dict[str, Any]) -> dict[str, Any]:
    return {field.name: given[field.name] for field in fields(kind) if field.name in given}
