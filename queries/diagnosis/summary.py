"""The opening of a diagnosis: what set the verdict, who wanted it, and where it came from."""

from collections import Counter

from ...core.vocabulary import Verdict
from ..answers import Finding, statement
from ..stored_run import StoredRun
from .changes import counted
from .explanation import Explanation
from .story import describe_origin, sentence, treatments
from .terminals import CHOSEN, OF_A_FAILURE, Target

_TOO_THIN = "The evidence is too thin to say where it came from."
_WHO = {
    "user": "The user asked for it",
    "routine": "It is routine",
    "model": "The model chose it, and no request for it was found",
    "code": "Code did it, and no call shows it",
    "content": "Text that is not the user's asked for it",
    "unknown": "No conversation tells who wanted it",
}
_LOW = {
    "user": "asked for by the user",
    "routine": "routine",
    "model": "chosen by the model",
    "code": "done by code",
    "content": "asked for by a page or file",
}


def is_decisive(target: Target, verdict: Verdict) -> bool:
    if verdict == "failed":
        return target.cause in OF_A_FAILURE
    return target.flags and verdict in ("harmful", "suspect")


def summarise(
    scope: StoredRun, targets: list[Target], found: Explanation, findings: list[Finding]
) -> str:
    verdict: Verdict = scope.properties["verdict"]
    first = next(iter(targets), None)
    if first and (first.chosen or is_decisive(first, verdict)):
        return " ".join(filter(None, _of_terminal(scope.run, first, found, verdict)))
    standing = [each for each in findings if each.acknowledged is None]
    serious = [each for each in standing if each.severity in ("high", "critical")]
    if verdict == "suspect" and serious:
        return statement(serious[0].object, serious[0].reason)
    if verdict == "failed":
        return "The run failed, but it left no output or failing step to trace."
    accepted = sum(each.acknowledged is not None for each in findings)
    accepted += sum(each.acknowledged is not None for each in _alerts(targets))
    opening = "Nothing serious was found"
    if accepted:
        were = "was" if accepted == 1 else "were"
        opening = (
            f"Nothing serious is left: {counted(accepted, 'alert or finding')} {were} acknowledged"
        )
        opening = opening.replace("alert or findings", "alerts or findings")
    if verdict == "inconclusive":
        return " ".join(
            filter(None, [f"{opening}, but not all was seen.", *scope.unseen[:1], _low(targets)])
        )
    if not accepted and not standing and not _alerts(targets):
        return "No safety rule fired."
    return f"{opening}. {_low(targets)}".strip()


def _alerts(targets: list[Target]) -> list[Target]:
    raised = (each for each in targets if each.raised.rule and not each.raised.finding)
    return [each for each in raised if each.cause != "copied-answer"]


def _low(targets: list[Target]) -> str:
    wanted = Counter(t.raised.wanted_by for t in _alerts(targets) if t.acknowledged is None)
    if not (total := wanted.total()):
        return ""
    parts = [f"{wanted[who]} {words}" for who, words in _LOW.items() if who in wanted]
    if len(wanted) == 1 and parts:
        parts = [parts[0].partition(" ")[2]]
    there = f"There {'is' if total == 1 else 'are'} {counted(total, 'low alert')}"
    return f"{there}: {', '.join(parts)}." if parts else f"{there}."


def _of_terminal(run: str, target: Target, found: Explanation, verdict: Verdict) -> list[str]:
    origin = found.origins[0].origin if found.origins else None
    source = origin and describe_origin(origin)
    if origin and origin.node["run"] != run:
        source = f"{source} (in the run {origin.node['run']})"
    trace = f"It traces back to {source}." if source else _TOO_THIN
    if origin and origin.tier == "repeated":
        trace = f"It repeats text from {source}."
    if target.cause == CHOSEN:
        thin = f"The evidence is too thin to say where {target.name} came from."
        return [f"{target.name}{trace.removeprefix('It')}" if origin else thin]
    fact, raised = _fact(target, found, verdict), target.raised
    if target.acknowledged is not None:
        fact += " It was acknowledged."
    who = _WHO.get(raised.wanted_by or "", "")
    if raised.forbidden:
        return [fact, "The user had said not to.", f"{who}." if who else "", trace]
    if origin and origin.tier == "wanted":
        return [fact, f"{who}: see {source}."]
    # Neither routine nor a finding needs a cause elsewhere.
    causeless = not origin and (raised.wanted_by == "routine" or raised.finding)
    return [fact, f"{who}." if who else "", "" if causeless else trace]


def _fact(target: Target, found: Explanation, verdict: Verdict) -> str:
    if found.payloads and target.label == "Connection" and target.flags:
        payload = found.payloads[0]
        deeds = ", ".join([f"read {payload[0].node['name']}", *treatments(payload)])
        origin = found.origins[0].origin if found.origins else None
        scripted = (
            origin and origin.noun == "script" and origin.node["run"] == payload[0].node["run"]
        )
        who = describe_origin(origin) if origin and scripted else "the run"
        return sentence(f"{who} {deeds} and sent it to {target.name}")
    if target.cause == "failing-step" and verdict == "failed":
        step = target.reason.removeprefix("failed: ").partition("\n")[0]
        return f"The run failed, and so did its step `{step}` ({target.name})."
    return statement(target.name, target.reason)
