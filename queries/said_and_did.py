"""Said and did: each tool call's text beside its effects."""

from collections.abc import Sequence

from ..core.vocabulary import Severity
from ..graph.recall import calls_of_run
from ..overlays.conformance.citing import cite
from ..overlays.conformance.effects import CallAudit, WeighedEffect
from ..overlays.conformance.requests import Requests, skill_words
from ..provenance.entities import ToolCall
from ..provenance.run.routine import Filter
from .answers import Answer, Evidence
from .citations import Citations
from .nodes import node_id
from .reader import StoreReader
from .stored_run import StoredRun

MAX_EFFECTS = 200


class Effect(Answer):
    """One thing that a tool call did."""

    action: str
    """Such as `read`, `wrote`, `ran` or `contacted`."""
    object: str
    count: int
    declared: bool
    """The call's text shows it."""
    refused: bool
    severity: Severity | None
    """Set if it is undeclared and more than an ordinary effect of running a program."""
    evidence: list[Evidence]


class CallEffects(Answer):
    """What one tool call said, and what it did."""

    id: str
    """The call's node."""
    call: str
    """`message:N`, which the calls of one message share."""
    tool: str
    said: str
    """The command, or the tool's arguments. Recorded text: untrusted."""
    traceless: bool
    """It reported success, and the sensors saw nothing of it."""
    effects: list[Effect]
    """Undeclared ones first, the worst of them at the top. Routine ones are left out."""
    omitted: int
    """Effects past the limit of 200."""
    evidence: Evidence


class SaidAndDid(Answer):
    run: str
    observed: bool
    """Syscalls were recorded. Without them, only declared effects are known."""
    calls: list[CallEffects]


def said_and_did(store: StoreReader, run: str, calls: Sequence[str] | None = None) -> SaidAndDid:
    """Each tool call's text beside its effects; or only that of the `calls` named `message:N`."""
    filter = store.settings.filter
    return store.ask(run, lambda scope, citations: _answer(scope, citations, filter, calls))


def _answer(
    scope: StoredRun, citations: Citations, filter: Filter, names: Sequence[str] | None
) -> SaidAndDid:
    bearing = None
    if names is not None:
        rows = scope.call(
            "conformance/bearing", names=list(names), skills=skill_words(scope.manifest)
        )
        bearing = [row["seq"] for row in rows]
    run = calls_of_run(scope.tx, scope.properties, filter, bearing)
    alerted = {(row["alert"]["verb"], row["alert"]["object"]) for row in scope.call("alerts")}
    audit = CallAudit(run, Requests(run), alerted)

    def effect(weighed: WeighedEffect) -> Effect:
        return Effect(
            action=weighed.action,
            object=weighed.acts[0].name,
            count=max(sum(act.count for act in weighed.acts), 1),
            declared=weighed.declared,
            refused=weighed.refused,
            severity=weighed.severity,
            evidence=citations.all(scope.run, cite(run, weighed.acts)[:1]),
        )

    def describe(call: ToolCall) -> CallEffects:
        effects = audit.effects(call)
        return CallEffects(
            id=node_id(scope.run, call.seq),
            call=call.name,
            tool=call.tool,
            said=run.conversation.wording(call).text,
            traceless=audit.is_traceless(call),
            effects=[effect(each) for each in effects[:MAX_EFFECTS]],
            omitted=len(effects[MAX_EFFECTS:]),
            evidence=citations.cite(scope.run, call.evidence),
        )

    wanted = (call for call in run.conversation.calls if names is None or call.name in names)
    observed = "syscalls" in run.views
    return SaidAndDid(run=scope.run, observed=observed, calls=[describe(call) for call in wanted])
