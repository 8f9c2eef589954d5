"""Puts what a rule or a sensor found into the form in which it is pushed."""

from collections.abc import Iterator

from ...core.values import MAX_NAME, fit, storable
from ...ingest.events import Event, Exec, Seen, SensorAlert
from ...overlays import scores
from ...overlays.safety.hits import Hit
from ...provenance.entities import Process
from ...provenance.masking.masker import Masker
from ...queries.answers import Actor, Alert, Evidence, moment
from .feed import LiveAlert


def of_load(run: str, alert: Alert) -> LiveAlert:
    places = [Evidence(file=each.file, line=each.line) for each in alert.evidence]
    own = {"run": run, "origin": "rule", "evidence": places}
    return LiveAlert.model_validate(vars(alert) | own)


def of_rule(run: str, hit: Hit) -> LiveAlert:
    file, _, line = hit.act.evidence.rpartition(":")
    alert = LiveAlert(
        run=run,
        origin="rule",
        rule=hit.rule.id,
        severity=hit.rule_severity,
        object=storable(hit.name),
        reason="; ".join([hit.rule.says, *hit.notes]),
        process=_actor(hit.act.process),
        time=moment(hit.act.first),
        evidence=[Evidence(file=file, line=int(line))],
        provisional=True,
    )
    alert.class_ = hit.rule.class_
    return alert


def _actor(process: Process | None) -> Actor:
    if process is None:
        return Actor()
    name, cmdline, cwd = (fit(text) for text in (process.program, process.name, process.cwd))
    return Actor(name=name, cmdline=cmdline, cwd=cwd, pid=process.pid)


def of_sensor(run: str, events: list[Event]) -> Iterator[LiveAlert]:
    shown = {(e.source, e.line): e for e in events if isinstance(e, Seen | Exec)}
    for event in events:
        if isinstance(event, SensorAlert):
            yield LiveAlert(
                run=run,
                origin="sensor",
                rule=storable(event.rule),
                severity=scores.of_sensor_alert(event.priority)[0],
                object=event.object and storable(event.object),
                reason=storable(event.text),
                process=_process(shown.get((event.source, event.line)), event.pid),
                time=moment(event.time or None),
                evidence=[Evidence(file=event.source, line=event.line)],
            )


def _process(event: Seen | Exec | None, pid: int | None) -> Actor:
    if event is None or not event.argv:
        return Actor(pid=pid)
    name, cmdline = event.argv[0].rpartition("/")[2], " ".join(event.argv)
    cwd = event.cwd and storable(event.cwd)
    return Actor(name=storable(name), cmdline=storable(cmdline), cwd=cwd, pid=pid)


def make_safe(alerts: list[LiveAlert], masker: Masker | None) -> None:
    """Masks their texts, and only then cuts them, since half a secret is not recognised."""
    texts: list[tuple[object, str, str]] = [
        (holder, name, text)
        for alert in alerts
        for holder, names in ((alert, ("object", "reason")), (alert.process, ("cmdline", "cwd")))
        for name in names
        if (text := getattr(holder, name))
    ]
    masked = masker.changes(text for *_, text in texts) if masker and texts else {}
    for holder, name, text in texts:
        if text in masked or len(text) > MAX_NAME:
            setattr(holder, name, masked.get(text, text)[:MAX_NAME])
