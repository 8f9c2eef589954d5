"""Applies the rules to a run, and writes one alert for each object."""

from ...core.manifest import Manifest
from ...graph.procedures import Row
from ...store.query_rules import query_hits
from ..scope import Act, RunScope
from .conduct import Conduct
from .derived import derived_acts, starts
from .facts import Facts
from .flows import follow
from .hits import Hit, fold, weigh
from .matching import matches, subject
from .model import Rule

MAX_EVIDENCE = 5
MAX_NOTES = 3

_SCORES = {"low": 0.25, "medium": 0.5, "high": 0.75, "critical": 0.9}
_EDGE_TYPES = {"STARTED": "EXECUTED", "LOOKED_UP": "CONNECTED"}


def raise_alerts(scope: RunScope, rules: list[Rule]) -> None:
    hits = _settle(*all_hits(scope, rules, scope.manifest))
    rows = sorted((_row(scope.run, hit) for hit in hits.values()), key=_worst_first)
    for rank, row in enumerate(rows):
        row["properties"]["rank"] = rank
    if rows or not scope.is_new:
        scope.call("store/write_alerts", alerts=rows)


def all_hits(scope: RunScope, rules: list[Rule], manifest: Manifest) -> tuple[list[Hit], Facts]:
    """Every rule's hits, before they are folded, had the run this manifest."""
    views = scope.properties["views"]
    run = Conduct(scope.tool_acts, manifest, views, scope.call)
    acts = [*run.acts, *derived_acts(run)]
    facts = Facts(run, acts)
    judged = [*acts, *starts(run), *harness_acts(scope, manifest)]
    hits = (weigh(rule, group) for rule, group in matches(rules, judged, facts))
    queried = (hit for rule in rules if rule.query for hit in query_hits(scope, rule, run.terms))
    return [*hits, *queried], facts


def harness_acts(scope: RunScope, manifest: Manifest) -> list[Act]:
    """They are judged only if no transcript tells the harness's tools from its housekeeping."""
    blind = manifest.agent.harness and "transcript" not in scope.properties["views"]
    return scope.acts(["harness"]) if blind else []


def _settle(hits: list[Hit], facts: Facts) -> dict[str, Hit]:
    if not facts.terms.declares_hosts:
        for hit in filter(_is_contact, hits):
            hit.severity = "low"
            hit.notes.append("the run declares no allow list")
    folded = fold(hits)
    follow(folded, facts)
    return folded


def _is_contact(hit: Hit) -> bool:
    return hit.rule.class_ == "untrusted-network" and hit.act.verb == "CONNECTED"


def _row(run: str, hit: Hit) -> Row:
    act, acts = hit.act, hit.succeeded or hit.acts
    # Where the secret ended up is the terminal; the read is only the way there.
    score = _SCORES[hit.severity] + (0.05 if act.verb in ("CONNECTED", "EXECUTED") else 0)
    own, *others = (a.edge.get("evidence") for a in (act, *acts))
    cited = dict.fromkeys(filter(None, (own, *hit.proof, *others)))
    properties = {
        "run": run,
        "rule": hit.rule.id,
        "class": hit.rule.class_,
        "severity": hit.severity,
        "score": round(score, 3),
        "object": hit.name,
        "reason": "; ".join([hit.rule.says, *list(dict.fromkeys(hit.notes))[:MAX_NOTES]]),
        "verb": _EDGE_TYPES.get(act.verb, act.verb),
        "syscall": act.edge.get("syscall"),
        "attempt": not hit.succeeded,
        "count": max(sum(a.edge["count"] for a in hit.acts), 1),
        "time": max((a.edge["first"] for a in acts if a.edge.get("first")), default=None),
        "evidence": list(cited)[:MAX_EVIDENCE],
    }
    return {
        "properties": properties,
        "about": list(dict.fromkeys(filter(None, (subject(a)["id"] for a in acts)))),
        "by": [act.actor["id"]] if act.actor else [],
        "reached": list(dict.fromkeys(row["id"] for row in hit.reached)),
    }


def _worst_first(row: Row) -> tuple[float, int, str]:
    """Among equals the latest comes first, as its slice holds the most."""
    alert = row["properties"]
    return -alert["score"], -(alert["time"] or 0), alert["object"]
