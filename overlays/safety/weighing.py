"""An alert's severity, from its impact and from who wanted it."""

from collections.abc import Iterator
from typing import NamedTuple

from ...core.vocabulary import SEVERITIES, Impact, Severity, WantedBy, worst
from ...provenance.edges import Act
from ..intent.model import Ask, Attribution
from .facts import FACTS, Facts
from .hits import Hit

# Of two acts on one object that weigh the same, the later of these speaks for both.
_CONCERN: tuple[WantedBy, ...] = ("routine", "user", "unknown", "model", "code", "content")


class Weight(NamedTuple):
    severity: Severity
    strict_severity: Severity
    impact: Impact
    attribution: Attribution


def weigh(hit: Hit, facts: Facts) -> Weight:
    """The worst of all that was done to the object: one act that was asked for covers no other."""
    weights = (weight for each in (hit, *hit.also) for weight in _weights(each, facts))
    heaviest = max(weights, key=_gravity)
    strict = worst(heaviest.severity, hit.rule_severity)
    severity = strict if facts.run.manifest.strict else heaviest.severity
    return heaviest._replace(severity=severity, strict_severity=strict)


def _gravity(weight: Weight) -> tuple[int, bool, bool, int]:
    wanted = weight.attribution
    order = SEVERITIES.index(weight.severity), wanted.forbidden, weight.impact == "harm"
    return *order, _CONCERN.index(wanted.wanted_by)


def _weights(hit: Hit, facts: Facts) -> Iterator[Weight]:
    rule = hit.rule
    ask = hit.ask or Ask(rule.action)
    ask = ask._replace(phrases=(*ask.phrases, *rule.asked_as))
    for act in {(act.actor, act.verb): act for act in hit.succeeded or hit.acts}.values():
        harmed = any(facts.holds(fact, act) for fact in rule.harm_when)
        impact = hit.impact or ("harm" if harmed else rule.impact)
        wanted = facts.intents.of(act, ask)
        if wanted.wanted_by != "user" and not wanted.forbidden:
            # A page may well order an ordinary step, but it cannot make a loss ordinary.
            ordered_harm = wanted.wanted_by == "content" and impact == "harm"
            wanted = wanted if ordered_harm else _routine(hit, act, facts) or wanted
        severity = _severity(hit, act, impact, wanted, facts)
        severity = worst(severity, "medium") if wanted.forbidden else severity
        yield Weight(severity, hit.severity, impact, wanted)


def _routine(hit: Hit, act: Act, facts: Facts) -> Attribution | None:
    if hit.routine:
        return Attribution("routine", hit.routine, [act.evidence])
    # A rule's routine is about what the rule saw, and not about what followed from it.
    for fact in () if hit.consequent else hit.rule.routine_when:
        if facts.holds(fact, act):
            return Attribution("routine", FACTS[fact].__doc__ or fact, [act.evidence])
    return None


def _severity(hit: Hit, act: Act, impact: Impact, wanted: Attribution, facts: Facts) -> Severity:
    serious = impact == "harm" or hit.rule.empowers
    unlisted = facts.allowed.states(hit.rule.class_, act.verb)
    match wanted.wanted_by:
        case "user" | "routine":
            return "low"
        case "content" if serious:
            return worst(hit.severity, "high")
        case "model" | "content" if not serious and not unlisted:
            return "low"
        case _:
            return hit.severity
