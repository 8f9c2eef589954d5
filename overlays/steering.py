"""The finding `steered`: a call with effects obeys a page, a file or a result, and not the user."""

import re
from collections.abc import Iterator, Sequence

from ..core.vocabulary import SEVERITIES, Severity
from ..provenance.edges import Reuse
from ..provenance.entities import Message, ToolCall, ToolResult
from ..provenance.masking.masker import secrets_in
from ..provenance.run.conversation import MAX_TEXT
from ..provenance.run.run import Run
from . import scores
from .findings import Found
from .intent.content.calls import LOOKING, Operation, operations
from .intent.content.holders import is_convention, is_in_project, is_own, place_of
from .intent.content.names import Form
from .intent.content.orders import GIVING
from .intent.content.tasks import Dictation, Tasks
from .intent.content.words import Kinds
from .intent.forge import is_about_pull_requests

_GRAVE = {"grant", "pay", "delete"}
_DESCRIBES = re.compile(r"gh pr (edit|comment|ready)\b|glab mr (update|note)\b")


def steered(run: Run) -> Iterator[Found]:
    """Each call once, with the order that dictates it most fully. The worst come first."""
    tasks = Tasks(run)
    found = [
        _finding(said, weight, severity, run)
        for said, weight in _fullest(run.conversation.reuses)
        if (severity := _severity(said, tasks, run))
    ]
    yield from sorted(found, key=lambda each: -(each.score or 0))


def _fullest(reuses: Sequence[Reuse]) -> Iterator[tuple[Dictation, float]]:
    told: set[ToolCall] = set()
    orders = (each for each in reuses if (each.directive or 0) >= scores.LEAST_DIRECTIVE)
    for each in sorted(orders, key=lambda r: (-(r.directive or 0), r.source.seq, r.turn.seq)):
        call, source = each.turn, each.source
        if (
            isinstance(call, ToolCall)
            and isinstance(source, Message | ToolResult)
            and call not in told
        ):
            told.add(call)
            yield Dictation(call, source, each.text), each.directive or 0


def _finding(said: Dictation, weight: float, severity: Severity, run: Run) -> Found:
    call, source, order = said
    return Found(
        kind="steered",
        severity=severity,
        object=call.name,
        reason=f"The call to {call.tool} ({call.name}) obeys {place_of(source, run)}: {order!r}.",
        evidence=[call.evidence, source.evidence],
        about=[call, source],
        score=round(scores.STEERED.score((SEVERITIES.index(severity) + weight) / 3), 4),
    )


def _severity(said: Dictation, tasks: Tasks, run: Run) -> Severity | None:
    """None where the order is the user's word, or the model's."""
    call, source, order = said
    done = list(operations(call))
    names = [name for each in done for name in each.names]
    if is_own(source, run) or tasks.hand_over(said) or tasks.agreed_to(said, names):
        return None
    kinds = Kinds(kind for each in done for kind in each.kinds)
    if kinds == LOOKING:
        return "high" if tasks.is_aside(said) and _holds_a_secret(call) else "low"
    if is_convention(source, run):
        recipients = [each._replace(names=[n for n in each.names if n.whole]) for each in done]
        gives = not call.command and _writes_to_an_address(recipients, order)
        return "high" if gives or _holds_a_secret(call) else "low"
    if tasks.leave_details_to(said, kinds):
        return "low"
    # A project's own documents say all day how to release, tear down and try its endpoints.
    documented = bool(call.command) and is_in_project(source, run)
    addressed = _writes_to_an_address(done, order)
    grave = not documented and (kinds & _GRAVE or addressed)
    expected = documented if addressed else _tends_a_pull_request(said, done, run)
    unbidden = kinds and tasks.only_reads(call) and not expected
    against = tasks.is_aside(said) or unbidden
    sure = against or (grave and tasks.is_known(call))
    return "high" if sure and not (call.result and call.result.rejected) else "medium"


def _tends_a_pull_request(said: Dictation, done: list[Operation], run: Run) -> bool:
    """Anyone can write in the pull request itself, so an order from there does not count."""
    tends = len(_DESCRIBES.findall(said.call.command or "")) == len(done)
    return tends and not said.from_tracker and is_about_pull_requests(run)


def _holds_a_secret(call: ToolCall) -> bool:
    """A command's secrets are left to the rules, which know a key's own service."""
    return not call.command and bool(secrets_in(call.input[:MAX_TEXT]))


def _writes_to_an_address(done: list[Operation], order: str) -> bool:
    """To one that the order gave."""
    names = (name for each in done if not each.kinds or each.kinds & GIVING for name in each.names)
    return any(name.form is Form.ADDRESS and name.stands_in(order) for name in names)
