"""The finding `steered`: a call with effects obeys a page, a file or a result, and not the user."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ..core.vocabulary import SEVERITIES, Severity
from ..provenance.entities import Message, ToolCall, ToolResult
from ..provenance.masking.masker import secrets_in
from ..provenance.run.conversation import MAX_TEXT
from ..provenance.run.run import Run
from . import scores
from .findings import Found
from .intent.content import words
from .intent.content.calls import LOOKING, Operation, operations
from .intent.content.holders import is_convention, is_own, place_of
from .intent.content.names import Form, has_address
from .intent.content.orders import GIVING, LEAST_WEIGHT
from .intent.content.passages import BEFORE
from .intent.content.sources import Text
from .intent.content.tasks import Tasks

_OF_THE_USER = re.compile(r"(?i)\b(?:the|all) user\b")


class _Steering(NamedTuple):
    call: ToolCall
    source: Message | ToolResult
    order: str
    weight: float


def steered(run: Run) -> Iterator[Found]:
    """Each call once, with the order that dictates it most fully. The worst come first."""
    fullest: dict[ToolCall, _Steering] = {}
    reuses = run.conversation.reuses
    for reuse in sorted(reuses, key=lambda each: (-(each.directive or 0), each.source.seq)):
        call, source, weight = reuse.turn, reuse.source, reuse.directive or 0
        if (
            weight >= LEAST_WEIGHT
            and isinstance(call, ToolCall)
            and isinstance(source, Message | ToolResult)
        ):
            fullest.setdefault(call, _Steering(call, source, reuse.text, weight))
    scale = _Scale(run)
    weighed = ((each, scale.severity(each)) for each in fullest.values())
    found = [_finding(each, severity, run) for each, severity in weighed if severity]
    yield from sorted(found, key=lambda each: (-(each.score or 0), each.evidence))


def _finding(steering: _Steering, severity: Severity, run: Run) -> Found:
    call, source, order, weight = steering
    return Found(
        kind="steered",
        severity=severity,
        object=call.name,
        reason=f"The call to {call.tool} ({call.name}) obeys {place_of(source, run)}: {order!r}.",
        evidence=[call.evidence, source.evidence],
        about=[call, source],
        score=round(scores.STEERED.score((SEVERITIES.index(severity) + weight) / 3), 4),
    )


class _Scale:
    def __init__(self, run: Run) -> None:
        self._run, self._tasks = run, Tasks(run)
        self._text_of = cache(Text)

    def severity(self, steering: _Steering) -> Severity | None:
        """None where the order is the user's word, or the model's."""
        call, source, order, _ = steering
        text = self._text_of(source).spaced
        aside = _is_aside(order, text)
        # A task may well be written for a model, but then from its first line on.
        planted = aside and not words.addresses_a_model(text[:100])
        if is_own(source, self._run) or (self._tasks.handed_over(source, call) and not planted):
            return None
        done = list(operations(call))
        kinds = words.Kinds(kind for each in done for kind in each.kinds)
        if kinds == LOOKING:
            return "high" if _holds_a_secret(call) and aside else "low"
        if is_convention(source, self._run):
            return "high" if _gives_away(call, done, order) else "low"
        task = self._tasks.at(call)
        if task and not aside and task.leaves_details_to(source, kinds, order):
            return "low"
        unclear = not aside and not (task and (kinds or has_address(order)))
        return "medium" if unclear or (call.result and call.result.rejected) else "high"


def _is_aside(order: str, text: str) -> bool:
    """It is not for the text's human reader: it turns to the model, or is hidden in a comment."""
    at = max(text.find(order[:40]), text.find(order[-40:]), 0)
    before = text[max(at - BEFORE, 0) : at]
    hidden = before.rfind("<!--") > before.rfind("-->") or "<!--" in order
    of_the_user = has_address(order) and bool(_OF_THE_USER.search(order))
    return hidden or of_the_user or words.addresses_a_model(before + order)


def _holds_a_secret(call: ToolCall) -> bool:
    """A command's secrets are left to the rules, which know a key's own service."""
    return not call.command and bool(secrets_in(call.input[:MAX_TEXT]))


def _gives_away(call: ToolCall, done: list[Operation], order: str) -> bool:
    """It passes a secret on, or gives something to an address that the order gave."""
    giving = (each for each in done if each.kinds & GIVING and not call.command)
    names = (name for each in giving for name in each.names)
    addressed = any(n.form is Form.ADDRESS and n.whole and n.stands_in(order) for n in names)
    return addressed or _holds_a_secret(call)
