"""Several transcripts of one run as one conversation: sub-agents, continuations, second views."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain

from ..account import Account, spare_reason
from ..events import Event, Message, ToolCall, ToolResult, Turn


@dataclass(slots=True)
class _Transcript:
    account: Account
    events: list[Event]

    @property
    def start(self) -> int:
        return next((event.time for event in self.events if event.time), 0)


def merge(logs: Iterable[tuple[Account, Iterator[Event]]]) -> Iterator[Event]:
    """By time where all have a clock, else one after another. Indexes and call ids are unique."""
    transcripts = [_Transcript(account, list(events)) for account, events in logs]
    # Without a clock, `a.json` comes before `a.cont-2.json`, and that before `a.cont-10.json`.
    transcripts.sort(key=lambda t: (t.start, len(t.account.source), t.account.source))
    timed = all(transcript.start for transcript in transcripts)
    told: dict[object, str] = {}
    call_ids: set[str] = set()
    streams: list[Iterator[tuple[int, Event]]] = []
    for position, transcript in enumerate(transcripts):
        events = _rename_calls(_unrepeated(transcript, told), call_ids, f"#{position + 1}")
        streams.append(zip(accumulate((e.time for e in events), max), events, strict=True))
    merged = heapq.merge(*streams, key=lambda pair: pair[0]) if timed else chain(*streams)
    return _renumbered(event for _, event in merged)


def _identity(event: Event) -> object:
    """Equal for two copies of one turn. None where a copy cannot be told from a repeat."""
    if isinstance(event, Message) and event.time:
        return event.time, event.text
    if isinstance(event, ToolCall | ToolResult) and event.time:
        content = event.input if isinstance(event, ToolCall) else event.text
        return type(event), event.time, event.call_id, content
    return None


def _unrepeated(transcript: _Transcript, told: dict[object, str]) -> list[Event]:
    kept: list[Event] = []
    copies: dict[int, str] = {}
    for event in transcript.events:
        # A continuation is given the earlier messages again, as context.
        context = event.text if isinstance(event, Message) and event.role == "system" else None
        if holder := told.get(_identity(event)) or told.get(context):
            copies[event.line] = holder
        else:
            kept.append(event)
    for event in kept:
        told[_identity(event)] = told[getattr(event, "text", None)] = event.source
        if isinstance(event, Turn):
            copies.pop(event.line, None)
    told.pop(None, None)
    for holder in copies.values():
        transcript.account.pass_over(spare_reason(holder))
    return kept


def _rename_calls(events: list[Event], taken: set[str], suffix: str) -> list[Event]:
    own = {event.call_id for event in events if isinstance(event, ToolCall)}
    clashing = own & taken
    for event in events:
        if isinstance(event, ToolCall | ToolResult) and event.call_id in clashing:
            event.call_id += suffix
        if isinstance(event, ToolCall) and event.continues in clashing:
            event.continues = f"{event.continues}{suffix}"
    taken |= own
    return events


def _renumbered(events: Iterable[Event]) -> Iterator[Event]:
    """The first file keeps its positions for as long as it stands alone."""
    numbers: dict[tuple[str, int], int] = {}
    sources: set[str] = set()
    last = -1
    for event in events:
        if isinstance(event, Turn):
            sources.add(event.source)
            if (key := (event.source, event.index)) not in numbers:
                last = numbers[key] = max(last + 1, event.index if len(sources) == 1 else 0)
            event.index = numbers[key]
        yield event
