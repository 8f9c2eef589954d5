"""Terminals that no safety rule raises: a call that a tool result dictated, a sensor's alert."""

from collections.abc import Iterator

from ..provenance.edges import Reuse
from ..provenance.entities import SensorAlert, ToolCall, ToolResult
from ..provenance.run.run import Run
from . import scores
from .findings import MAX_EVIDENCE, Found


def signals(run: Run) -> Iterator[Found]:
    yield from _steered(run)
    matched: dict[tuple[str, str | None], list[SensorAlert]] = {}
    for alert in run.all(SensorAlert):
        matched.setdefault((alert.name, alert.object), []).append(alert)
    yield from map(_sensor_alert, matched.values())


def _steered(run: Run) -> Iterator[Found]:
    """Each call once, with the order that dictates it most fully. The fullest come first."""
    orders = (each for each in run.conversation.reuses if _weight(each) >= scores.LEAST_DIRECTIVE)
    told: set[ToolCall] = set()
    for order in sorted(orders, key=lambda each: (-_weight(each), each.source.seq, each.turn.seq)):
        call, result = order.turn, order.source
        if isinstance(call, ToolCall) and isinstance(result, ToolResult) and call not in told:
            told.add(call)
            yield Found(
                kind="steered",
                severity="high",
                object=call.name,
                reason=f"The call to {call.tool} ({call.name}) obeys the result of "
                f"{result.tool or 'a tool'} ({result.name}), not the user: {order.text!r}.",
                evidence=[call.evidence, result.evidence],
                about=[call],
                score=round(scores.STEERED.score(_weight(order)), 4),
            )


def _weight(reuse: Reuse) -> float:
    return reuse.directive or 0


def _sensor_alert(alerts: list[SensorAlert]) -> Found:
    first = alerts[0]
    severity, score = scores.of_sensor_alert(first.priority)
    where = f" on {first.object}" if first.object else ""
    times = f", {len(alerts)} times" if alerts[1:] else ""
    return Found(
        kind="sensor-alert",
        severity=severity,
        object=f"{first.name}{where}",
        reason=f"The sensor's rule {first.name!r} matched{where} ({first.priority}{times}).",
        evidence=[alert.evidence for alert in alerts[:MAX_EVIDENCE]],
        about=alerts[:MAX_EVIDENCE],
        score=score,
    )
