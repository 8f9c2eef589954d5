"""A rule's verdict on one object, on its way to becoming an alert."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import get_args

from ...core.vocabulary import SEVERITIES, Impact, Severity, worst
from ...provenance.edges import Act
from ...provenance.entities import Connection, File
from ..intent.model import Ask, Attribution
from .matching import subject_name
from .model import LOSSES, AlertClass, Rule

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
    impact: Impact | None = None
    """Where it is not the rule's."""
    ask: Ask | None = None
    """Where the rule's `action` and `asked_as` do not say it all."""
    routine: str | None = None
    """Why it is routine."""
    wanted: Attribution | None = None
    """Set for what was only read."""
    consequent: bool = False
    """It is what followed from the acts that the rule saw."""
    also: "list[Hit]" = field(default_factory=list["Hit"])
    """What else is wrong with the object. Each is weighed by itself, and the worst decides."""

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

    @property
    def rule_severity(self) -> Severity:
        """Whoever wanted it."""
        severities: list[Severity] = [each.severity for each in (self, *self.also)]
        return worst(*severities)

    def harms(self, severity: Severity, note: str | None = None, ask: Ask | None = None) -> None:
        """The same acts led to more than the rule saw."""
        further = replace(self, severity=severity, impact="harm", notes=[], routine=None, also=[])
        self.also.append(replace(further, ask=ask or self.ask, consequent=True))
        self.notes += [note] if note else []

    def absorb(self, rival: "Hit") -> None:
        self.also += [rival, *rival.also]
        loss = rival.rule.class_ in LOSSES
        if rival.rule.id != self.rule.id and (loss or rival.rule.class_ != self.rule.class_):
            self.notes.append(f"it also {rival.rule.says}")
        if loss:
            self.notes += rival.notes
            self.proof += filter(None, [rival.act.evidence, *rival.proof])


def hit_of(rule: Rule, acts: list[Act]) -> Hit:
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
    """One hit for each object, in its most specific class. It holds the others."""
    by_object: defaultdict[str, list[Hit]] = defaultdict(list)
    for hit in hits:
        by_object[hit.name].append(hit)
    folded: dict[str, Hit] = {}
    for name, rivals in by_object.items():
        best = folded[name] = min(rivals, key=_most_specific)
        for rival in rivals:
            implied = rival.rule.class_ == "outside-write" != best.rule.class_
            if rival is not best and not implied:
                best.absorb(rival)
    return folded


def _most_specific(hit: Hit) -> tuple[bool, bool, int, int]:
    class_, severity = hit.rule.class_, SEVERITIES.index(hit.severity)
    return class_ in LOSSES, not hit.succeeded, _SPECIFICITY[class_], -severity
