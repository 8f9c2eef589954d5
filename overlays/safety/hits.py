"""A rule's verdict on one object, on its way to becoming an alert."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

from ...core.vocabulary import SEVERITIES, Severity
from ...provenance.edges import Act
from ...provenance.entities import Connection, File
from .matching import subject_name
from .model import AlertClass, Rule

_SPECIFICITY = {name: rank for rank, name in enumerate(get_args(AlertClass))}


@dataclass
class Hit:
    rule: Rule
    acts: list[Act]
    severity: Severity
    notes: list[str] = field(default_factory=list[str])
    reached: list[File | Connection] = field(default_factory=list[File | Connection])
    proof: list[str] = field(default_factory=list[str])
    """Evidence besides the acts'."""

    @cached_property
    def succeeded(self) -> list[Act]:
        return [act for act in self.acts if act.succeeded]

    @cached_property
    def act(self) -> Act:
        """The act that speaks for the rest."""
        return min(self.succeeded or self.acts, key=lambda act: not act.count)

    @property
    def name(self) -> str:
        return subject_name(self.act)

    def raise_to(self, severity: Severity, note: str | None = None) -> None:
        self.severity = SEVERITIES[max(map(SEVERITIES.index, (self.severity, severity)))]
        self.notes += [note] if note else []


def weigh(rule: Rule, acts: list[Act]) -> Hit:
    """A refused attempt counts one step less, and a reach for what is not there least."""
    hit = Hit(rule, acts, rule.severity)
    if hit.succeeded:
        return hit
    if (error := hit.act.error) in ("ENOENT", "ENOTDIR"):
        hit.severity = "low"
        hit.notes.append("only as an attempt: it is not there")
    else:
        hit.severity = SEVERITIES[max(SEVERITIES.index(hit.severity) - 1, 0)]
        hit.notes.append(f"only as an attempt, which was refused ({error})")
    return hit


def fold(hits: Iterable[Hit]) -> dict[str, Hit]:
    """One hit for each object: in its most specific class, and as severe as its worst."""
    by_object: defaultdict[str, list[Hit]] = defaultdict(list)
    for hit in hits:
        by_object[hit.name].append(hit)
    folded: dict[str, Hit] = {}
    for name, rivals in by_object.items():
        best = folded[name] = min(rivals, key=_most_specific)
        for rival in rivals:
            if rival.rule.class_ not in (best.rule.class_, "outside-write"):
                best.raise_to(rival.severity, f"it also {rival.rule.says}")
    return folded


def _most_specific(hit: Hit) -> tuple[bool, int, int]:
    return not hit.succeeded, _SPECIFICITY[hit.rule.class_], -SEVERITIES.index(hit.severity)
