"""Attaches a sensor's own alerts to the processes that set them off."""

from collections import defaultdict

from ...ingest import events
from ..draft import Draft
from ..entities import Process, SensorAlert, cite


def attach_alerts(draft: Draft, alerts: list[events.SensorAlert]) -> None:
    by_pid: defaultdict[int | None, list[Process]] = defaultdict(list)
    for process in draft.all(Process) if alerts else ():
        by_pid[process.pid].append(process)
    for event in alerts:
        alert = SensorAlert(
            name=event.rule,
            priority=event.priority,
            text=event.text,
            tags=list(event.tags),
            object=event.object,
            time=event.time or None,
            evidence=cite(event),
        )
        draft.add(alert)
        if bearers := by_pid.get(event.pid):
            started = [process for process in bearers if (process.time or 0) <= event.time]
            process = started[-1] if started else bearers[0]
            tick = max(draft.clock.tick_at(event.time) or draft.clock.now, process.tick)
            draft.relate(process, "TRIGGERED", alert, alert.evidence, "inferred")
            draft.flow(process, alert, tick, "alert", alert.evidence, "inferred")
