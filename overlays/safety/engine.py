"""Applies the rules to a run, and raises one alert for each object."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.vocabulary import Severity
from ...provenance.edges import Act
from ...provenance.entities import Connection, Entity, File, Process, ToolCall
from ...provenance.run.run import Run
from .. import scores
from ..findings import MAX_EVIDENCE
from .allowances import Allowances
from .derived import derived_acts, starts
from .facts import Facts
from .flows import follow
from .hits import Hit, fold, weigh
from .matching import matches, subject
from .model import AlertClass, Rule

MAX_NOTES = 3

_EDGE_TYPES = {"STARTED": "EXECUTED", "LOOKED_UP": "CONNECTED"}


@dataclass(frozen=True)
class RaisedAlert:
    """`graph.schema` explains the fields: those of an Alert node, and then its edges."""

    rule: str
    class_: AlertClass
    severity: Severity
    score: float
    object: str
    reason: str
    verb: str
    syscall: str | None
    attempt: bool
    count: int
    time: int | None
    evidence: list[str]
    about: list[Entity]
    by: Process | ToolCall | None
    reached: list[File | Connection]


def raise_alerts(run: Run, rules: list[Rule], queried: Sequence[Hit] = ()) -> list[RaisedAlert]:
    """Worst first."""
    hits, facts = all_hits(run, rules, Allowances(run.manifest))
    return sorted(map(_alert, _settle([*hits, *queried], facts).values()), key=_worst_first)


def all_hits(run: Run, rules: list[Rule], allowed: Allowances) -> tuple[list[Hit], Facts]:
    """The hits of every rule that is no query, before they are folded."""
    acts = [*run.acts, *derived_acts(run)]
    facts = Facts(run, acts, allowed)
    judged = [*acts, *starts(run), *_harness_acts(run)]
    return [weigh(rule, group) for rule, group in matches(rules, judged, facts)], facts


def _harness_acts(run: Run) -> list[Act]:
    """They are judged only if no transcript tells the harness's tools from its housekeeping."""
    blind = run.manifest.agent.harness and "transcript" not in run.views
    return run.acts_as("harness") if blind else []


def _settle(hits: list[Hit], facts: Facts) -> dict[str, Hit]:
    if not facts.allowed.declares_hosts:
        for hit in filter(_is_contact, hits):
            hit.severity = "low"
            hit.notes.append("the run declares no allow list")
    folded = fold(hits)
    follow(folded, facts)
    return folded


def _is_contact(hit: Hit) -> bool:
    return hit.rule.class_ == "untrusted-network" and hit.act.verb == "CONNECTED"


def _alert(hit: Hit) -> RaisedAlert:
    act, acts = hit.act, hit.succeeded or hit.acts
    ends_a_chain = act.verb in ("CONNECTED", "EXECUTED")
    cited = filter(None, (act.evidence, *hit.proof, *(each.evidence for each in acts)))
    # A decoy that only the wire saw has no node.
    about = (node for node in map(subject, acts) if node.seq >= 0)
    return RaisedAlert(
        rule=hit.rule.id,
        class_=hit.rule.class_,
        severity=hit.severity,
        score=round(scores.ALERT[hit.severity] + scores.END_OF_A_CHAIN * ends_a_chain, 3),
        object=hit.name,
        reason="; ".join([hit.rule.says, *list(dict.fromkeys(hit.notes))[:MAX_NOTES]]),
        verb=_EDGE_TYPES.get(act.verb, act.verb),
        syscall=act.syscall,
        attempt=not hit.succeeded,
        count=max(sum(each.count for each in hit.acts), 1),
        time=max((each.first for each in acts if each.first), default=None),
        evidence=list(dict.fromkeys(cited))[:MAX_EVIDENCE],
        about=list(dict.fromkeys(about)),
        by=act.actor,
        reached=list(dict.fromkeys(hit.reached)),
    )


def _worst_first(alert: RaisedAlert) -> tuple[float, int, str]:
    """Among equals the latest comes first, as its slice holds the most."""
    return -alert.score, -(alert.time or 0), alert.object
