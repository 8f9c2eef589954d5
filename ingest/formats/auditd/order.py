"""Puts audit events in the order of their serials, holding only a window of them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter

from .event import SECOND, AuditEvent

WINDOW = 512
"""How many events an event may be out of place, or its records be spread over."""
CLOCK_SLACK = 2 * SECOND
_NEIGHBOURS = 8
_RANK = attrgetter("rank")


def serial_step(earlier: int, later: int) -> int:
    """How far `later` is ahead, given that serials wrap at 32 bits."""
    return (later - earlier + 0x80000000 & 0xFFFFFFFF) - 0x80000000


def in_serial_order(events: Iterable[AuditEvent]) -> Iterator[AuditEvent]:
    ranked = _ranked(events)
    held: list[AuditEvent] = []
    while batch := list(islice(ranked, WINDOW)):
        held += batch
        held.sort(key=_RANK)
        yield from held[:-WINDOW]
        del held[:-WINDOW]
    yield from held


def _ranked(events: Iterable[AuditEvent]) -> Iterator[AuditEvent]:
    """Serials compare only within a stretch: one boot of one machine."""
    stretch = highest = latest = 0
    node: str | None = None
    for event in events:
        if event.daemon:
            event.rank = (stretch, highest)
            if event.daemon == "DAEMON_START":
                node = None
        else:
            step = serial_step(highest, event.serial)
            rebooted = (step == 0 or step < -_NEIGHBOURS) and event.time > latest + CLOCK_SLACK
            if rebooted or event.node != node:
                stretch, highest, latest, node, step = stretch + 1, event.serial, 0, event.node, 0
            event.rank = (stretch, highest + step)
            if step > 0:
                highest += step
            if event.time > latest:
                latest = event.time
        yield event
