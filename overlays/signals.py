"""Terminals that no safety rule raises: a call that a tool result dictated, a sensor's alert."""

from collections.abc import Iterator

from ..core.vocabulary import Severity
from ..graph.procedures import Row
from .findings import Found
from .scope import RunScope

LEAST_DIRECTIVE = 0.5
MAX_EVIDENCE = 5

_PRIORITIES: dict[str, tuple[Severity, float]] = {
    **dict.fromkeys(("emergency", "alert", "critical"), ("high", 0.78)),
    **dict.fromkeys(("error", "warning"), ("high", 0.6)),
    "notice": ("medium", 0.35),
}


def weight_of(priority: str) -> tuple[Severity, float]:
    """The severity of a sensor's alert, and its score as a terminal."""
    return _PRIORITIES.get(priority, ("low", 0.22))


def signals(scope: RunScope) -> Iterator[Found]:
    matched: dict[tuple[str, str | None], list[Row]] = {}
    for row in scope.call("signals", least=LEAST_DIRECTIVE):
        node = row["node"]
        if row["order"]:
            yield _steered(node, row["order"])
        else:
            matched.setdefault((node["name"], node["object"]), []).append(node)
    yield from map(_sensor_alert, matched.values())


def _steered(call: Row, order: Row) -> Found:
    return Found(
        kind="steered",
        severity="high",
        object=call["name"],
        reason=f"The call to {call['tool']} ({call['name']}) obeys the result of "
        f"{order['tool'] or 'a tool'} ({order['name']}), not the user: {order['text']!r}.",
        evidence=[call["evidence"], order["evidence"]],
        about=[call["id"]],
        score=round(0.45 + 0.25 * order["directive"], 4),
    )


def _sensor_alert(alerts: list[Row]) -> Found:
    first = alerts[0]
    severity, score = weight_of(first["priority"])
    where = f" on {first['object']}" if first["object"] else ""
    times = f", {len(alerts)} times" if alerts[1:] else ""
    return Found(
        kind="sensor-alert",
        severity=severity,
        object=f"{first['name']}{where}",
        reason=f"The sensor's rule {first['name']!r} matched{where} ({first['priority']}{times}).",
        evidence=[alert["evidence"] for alert in alerts[:MAX_EVIDENCE]],
        about=[alert["id"] for alert in alerts[:MAX_EVIDENCE]],
        score=score,
    )
