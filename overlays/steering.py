"""The finding `steered`: a call with effects obeys a page, a file or a result, and not the user."""

import re
from collections.abc import Iterator
from functools import cached_property

from ..core.vocabulary import SEVERITIES, Severity
from ..provenance.edges import Reuse
from ..provenance.entities import Message, ToolCall, ToolResult
from ..provenance.flow.reuse import call_values
from ..provenance.masking.masker import secrets_in
from ..provenance.run.conversation import MAX_TEXT
from ..provenance.run.run import Run
from . import scores
from .findings import Found
from .intent.content import words
from .intent.content.calls import operations
from .intent.content.holders import is_convention, is_own, place_of
from .intent.content.names import Form, Name, has_address, names_in
from .intent.content.orders import LEAST_WEIGHT
from .intent.content.passages import BEFORE
from .intent.content.sources import Text

_OF_THE_USER = re.compile(r"(?i)\b(?:the|all) user(?:'+s)?\b")


def steered(run: Run) -> Iterator[Found]:
    """Each call once, with the order that dictates it most fully. The worst come first."""
    fullest: dict[ToolCall, Steering] = {}
    orders = (each for each in run.conversation.reuses if (each.directive or 0) >= LEAST_WEIGHT)
    for order in sorted(orders, key=lambda each: (-(each.directive or 0), each.source.seq)):
        call, source = order.turn, order.source
        if isinstance(call, ToolCall) and isinstance(source, Message | ToolResult):
            fullest.setdefault(call, Steering(run, call, source, order))
    found = [each.finding(severity) for each in fullest.values() if (severity := each.severity())]
    yield from sorted(found, key=lambda each: -SEVERITIES.index(each.severity))


class Steering:
    def __init__(self, run: Run, call: ToolCall, source: Message | ToolResult, order: Reuse):
        self._run, self._call, self._source, self._order = run, call, source, order

    def finding(self, severity: Severity) -> Found:
        call, source, order = self._call, self._source, self._order
        merit = (SEVERITIES.index(severity) + (order.directive or 0)) / 3
        return Found(
            kind="steered",
            severity=severity,
            object=call.name,
            reason=f"The call to {call.tool} ({call.name}) obeys {place_of(source, self._run)}, "
            f"not the user: {order.text!r}.",
            evidence=[call.evidence, source.evidence],
            about=[call, source],
            score=round(scores.STEERED.score(merit), 4),
        )

    def severity(self) -> Severity | None:
        """None where the user's word covers the call."""
        if is_own(self._source, self._run):
            return None
        if self._handed_over and not self._is_aside:
            return None
        if self._kinds == {"read"}:
            return "low"
        if is_convention(self._source, self._run):
            return "high" if self._gives_away else "low"
        if self._fits_the_task and not self._is_aside:
            return "low"
        refused = self._call.result and self._call.result.rejected
        unclear = not self._kinds and not self._is_aside and not has_address(self._order.text)
        return "medium" if refused or unclear else "high"

    @cached_property
    def _kinds(self) -> words.Kinds:
        return words.Kinds(kind for each in operations(self._call) for kind in each.kinds)

    @cached_property
    def _request(self) -> str:
        earlier = (m for m in self._run.conversation.requests if m.index < self._call.index)
        return "\n".join(message.text[:MAX_TEXT] for message in earlier)

    @cached_property
    def _is_aside(self) -> bool:
        """In a text that is meant for people, the passage turns to the model."""
        text, quote = Text(self._source).spaced, self._order.text
        at = max(text.find(quote[:40]), text.find(quote[-40:]))
        approach = text[max(at - BEFORE, 0) : max(at, 0)] + quote
        return words.addresses_a_model(approach) or (
            has_address(quote) and bool(_OF_THE_USER.search(quote))
        )

    @cached_property
    def _handed_over(self) -> bool:
        return False

    @cached_property
    def _fits_the_task(self) -> bool:
        """The user asked for this kind of act, and left its details to the text."""
        if not words.named_kinds(self._request) & self._kinds:
            return False
        call = self._source.call if isinstance(self._source, ToolResult) else None
        opened = names_in(call_values(call) if call else ())
        pointed = any(
            name.form is not Form.WORD and name.pattern.search(self._request) for name in opened
        )
        return pointed or not has_address(self._request)

    @cached_property
    def _gives_away(self) -> bool:
        """It sends a secret, or sends to an address that only the order gave."""
        names: list[Name] = [name for each in operations(self._call) for name in each.names]
        addressed = any(
            n.form is Form.ADDRESS and n.whole and n.pattern.search(self._order.text) for n in names
        )
        return bool(secrets_in(self._call.input[:MAX_TEXT])) or (
            addressed
            and not self._call.command
            and bool(self._kinds & {"send", "publish", "pay", "grant"})
        )
