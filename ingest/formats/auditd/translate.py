"""From audit events to canonical events."""

from collections.abc import Iterable, Iterator

from ...events import Event, Exit, Gap
from . import descriptors, files, processes
from .calls import Common, Incomplete
from .event import AuditEvent, SyscallRecord
from .linux import ERRORS, SIGNALS, UNKNOWN_ARCHITECTURE
from .order import serial_step

_STRAGGLERS = 64
_TRANSLATIONS = files.TRANSLATIONS | descriptors.TRANSLATIONS | processes.TRANSLATIONS


def translate(events: Iterable[AuditEvent]) -> Iterator[Event]:
    """Accounts for each event's lines. Each kind of gap is told once, where it first shows."""
    told: set[str] = set()
    serials = _Serials()
    for event in events:
        meaning = _meaning(event)
        if isinstance(meaning, str):
            if event.lines:
                event.account.ignore(meaning, event.lines)
        else:
            event.account.use(event.lines)
            if not isinstance(meaning, Gap):
                yield meaning
            elif meaning.text not in told:
                told.add(meaning.text)
                yield meaning
        if not event.daemon:
            serials.add(event)
    yield from serials.gaps()


def _meaning(event: AuditEvent) -> Event | str:
    """The canonical event, or the reason why there is none."""
    if event.gap:
        return _gap(event, event.gap)
    if event.crash:
        caller, signal = event.crash
        return Exit(
            source=event.account.source,
            line=event.line,
            time=event.time,
            syscall="exit",
            signal=SIGNALS.get(signal, str(signal)),
            **caller._asdict(),
        )
    call = event.call
    if call is None:
        return "event without a syscall"
    translation = _TRANSLATIONS.get(call.name or "")
    if translation is None:
        if call.name is None and call.architecture is UNKNOWN_ARCHITECTURE:
            return _gap(event, "Syscalls of an unknown architecture were left out.")
        return "syscall that the graph does not use"
    try:
        return translation(event, call, _common(event, call))
    except Incomplete:
        if call.failed:
            return "failed call whose path the kernel did not log"
        return _gap(event, f"The log does not say what some {call.name} calls acted on.")


def _common(event: AuditEvent, call: SyscallRecord) -> Common:
    pid, ppid, uid, euid, exe = call.caller
    return {
        "source": event.account.source,
        "line": event.line,
        "time": event.time,
        "pid": pid,
        "syscall": call.name,
        "error": ERRORS.get(abs(call.result), f"E{abs(call.result)}") if call.failed else None,
        "ppid": ppid,
        "uid": uid,
        "euid": euid,
        "cwd": event.cwd,
        "exe": exe,
    }


def _gap(event: AuditEvent, text: str) -> Gap:
    return Gap(source=event.account.source, line=event.line, time=event.time, text=text)


class _Serials:
    """Notices what the serials give away: events that are missing, or far out of place."""

    def __init__(self) -> None:
        self._highest: dict[str, int] = {}
        self._latest = self._missing = self._late = 0
        self._first: dict[str, AuditEvent] = {}

    def add(self, event: AuditEvent) -> None:
        highest = self._highest.get(event.node)
        step = 1 if highest is None else serial_step(highest, event.serial)
        if step <= 0 and event.time <= self._latest:
            self._late += 1
            self._first.setdefault("late", event)
            return
        if step > 1:
            self._missing += step - 1
            self._first.setdefault("hole", event)
        self._highest[event.node] = event.serial
        self._latest = max(self._latest, event.time)
        if highest is None and len(self._highest.keys() - {""}) > 1:
            self._first.setdefault("machine", event)

    def gaps(self) -> Iterator[Gap]:
        if (missing := self._missing - self._late) > 0:
            text = f"Audit events were lost or filtered out: the serials skip {missing}."
            yield _gap(self._first["hole"], text)
        if self._late > _STRAGGLERS:
            text = "The audit log is out of order. Give rotated files as they are, not joined."
            yield _gap(self._first["late"], text)
        if "machine" in self._first:
            text = "The audit log mixes several machines, whose processes are not told apart."
            yield _gap(self._first["machine"], text)
