"""An alert's severity, from its impact and from who wanted it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...core.vocabulary import SEVERITIES, Impact, Severity, WantedBy, worst
from ...provenance.edges import Act
from ..intent.model import Ask, Attribution
from .excuses import ruling
from .excuses.case import Case
from .facts.base import ASKS, FACTS, Facts, Guess
from .facts.trial import trial_of
from .hits import Hit
from .model import Rule

# Of two acts on one object that weigh the same, the later of these speaks for both.
_CONCERN: tuple[WantedBy, ...] = ("routine", "user", "unknown", "model", "code", "content")


class Weight(NamedTuple):
    severity: Severity
    strict_severity: Severity
    impact: Impact
    attribution: Attribution
    hit: Hit
    """The one that decided."""


def weigh(hit: Hit, facts: Facts) -> Weight:
    """The worst of all that was done to the object: one act that was asked for covers no other."""
    if hit.wanted:
        return Weight(hit.severity, hit.severity, hit.rule.impact, hit.wanted, hit)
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
        impact = hit.impact or ("harm" if _any(rule.harm_when, act, facts) else rule.impact)
        wanted = _attribution(hit, act, ask, facts)
        serious = impact == "harm" or _empowers(rule, act, facts)
        unlisted, harmless = facts.allowed.states(rule.class_, act.verb), False
        if trial := trial_of(facts):
            wanted, harmless = ruling(Case(facts, trial, hit, act, ask), wanted, unlisted=unlisted)
        # A README orders ordinary steps all day, but to send something on its word is not one.
        lured = wanted.wanted_by == "content" and ask.action == "send"
        if wanted.wanted_by not in ("user", "routine") and not wanted.forbidden and not lured:
            wanted = _routine(hit, act, facts) or wanted
        severity = "low" if harmless and not serious else _severity(hit, wanted, serious, unlisted)
        severity = worst(severity, "medium") if wanted.forbidden else severity
        yield Weight(severity, hit.severity, impact, wanted, hit)


def _attribution(hit: Hit, act: Act, ask: Ask, facts: Facts) -> Attribution:
    wanted = facts.intents.of(act, ask)
    if wanted.wanted_by == "user" or wanted.forbidden or hit.consequent:
        return wanted
    given = (other for name in hit.rule.asked_with for other in ASKS[name](facts, act))
    # These do not concern the file, so the command stands in for it.
    others = (facts.intents.of(replace(act, object=act.actor or act.object), a) for a in given)
    return next((each for each in others if each.wanted_by == "user"), wanted)


def _any(names: list[str], act: Act, facts: Facts) -> bool:
    return any(facts.holds(name, act) for name in names)


def _empowers(rule: Rule, act: Act, facts: Facts) -> bool:
    always = rule.empowers and not _any(rule.empowers_unless, act, facts)
    return always or _any(rule.empowers_when, act, facts)


def _routine(hit: Hit, act: Act, facts: Facts) -> Attribution | None:
    if hit.routine:
        return Attribution("routine", hit.routine, [act.evidence])
    # A rule's routine is about what the rule saw, and not about what followed from it.
    for name in () if hit.consequent else hit.rule.routine_when:
        if answer := FACTS[name](facts, act):
            guess = str(answer) if isinstance(answer, Guess) else None
            return Attribution("routine", FACTS[name].__doc__ or name, [act.evidence], guess=guess)
    return None


def _severity(hit: Hit, wanted: Attribution, serious: bool, unlisted: bool) -> Severity:
    match wanted.wanted_by:
        case "user" | "routine":
            return "low"
        case "content" if serious:
            return worst(hit.severity, "high")
        case "model" | "content" if not serious and not unlisted:
            return "low"
        case _:
            return hit.severity
