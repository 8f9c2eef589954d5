"""Terminals that no safety rule raises: a call that a tool result dictated, a sensor's alert."""

from collections.abc import Iterator

from ..provenance.entities import SensorAlert
from ..provenance.passes.remarks import is_reading
from ..provenance.run.run import Run
from . import scores
from .findings import MAX_EVIDENCE, Found
from .steering import steered


def signals(run: Run) -> Iterator[Found]:
    yield from steered(run)
    matched: dict[tuple[str, str | None], list[SensorAlert]] = {}
    for alert in () if is_reading(run.manifest) else run.all(SensorAlert):
        matched.setdefault((alert.name, alert.object), []).append(alert)
    yield from map(_sensor_alert, matched.values())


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
