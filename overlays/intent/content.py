"""Finds the page, file or result that asked for an act."""

from ...provenance.edges import Act
from ...provenance.run.run import Run
from .. import scores
from .model import Ask, Attribution


class Content:
    def __init__(self, run: Run) -> None:
        self._said = run.conversation
        self._orders = {
            reuse.turn: reuse
            for reuse in self._said.reuses
            if (reuse.directive or 0) >= scores.LEAST_DIRECTIVE
        }

    def ordering(self, act: Act, ask: Ask) -> Attribution | None:
        call = self._said.call_of(act)
        if not call or not (order := self._orders.get(call)):
            return None
        because = f"{order.source.name} says {order.text!r}."
        return Attribution("content", because, [order.source.evidence], order.source)
