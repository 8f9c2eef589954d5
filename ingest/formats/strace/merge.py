"""Several strace files as one, above all those of `strace -ff`, which has one for each thread."""

import re
from collections.abc import Iterator
from itertools import accumulate

from ....core.compression import without_suffixes
from ...account import Account
from ...events import Event, Exit, Gap, Signal, Syscall, Trace
from ...source import Source

_PER_THREAD = re.compile(r"(.+)\.(\d{1,7})")
_NEW_THREAD = re.compile(rb"\bclone3?\([^\n]*CLONE_THREAD[^\n]* = (\d{1,7})\b")


def per_thread_name(name: str) -> tuple[str, int] | None:
    """The two parts of `PREFIX.TID`."""
    found = _PER_THREAD.fullmatch(without_suffixes(name))
    return (found[1], int(found[2])) if found else None


def merge(traces: dict[Source, Iterator[Event]]) -> Iterator[Event]:
    """By time. The files are read one after another, as there may be thousands."""
    if len(traces) == 1:
        yield from next(iter(traces.values()))
        return
    timed: list[tuple[int, Event]] = []
    for source in sorted(traces, key=lambda s: per_thread_name(s.name) or (s.name, 0)):
        events = list(traces[source])
        timed += zip(accumulate((event.time for event in events), max), events, strict=True)
    timed.sort(key=lambda pair: pair[0])
    if timed and not timed[-1][0]:
        text = "The strace files have no times, so the order between them is unknown."
        yield Gap(source=timed[0][1].source, line=timed[0][1].line, text=text)
    yield from _by_process([event for _, event in timed], _processes_of_threads(list(traces)))


def _processes_of_threads(sources: list[Source]) -> dict[int, int]:
    creators: dict[int, int] = {}
    for source in sources:
        if name := per_thread_name(source.name):
            for _, line in source.lines(Account(source.name, "strace")):
                if b"CLONE_THREAD" in line and (thread := _NEW_THREAD.search(line)):
                    creators[int(thread[1])] = name[1]
    return {thread: _first_creator(thread, creators) for thread in creators}


def _first_creator(thread: int, creators: dict[int, int]) -> int:
    # Bounded, since ids that were used twice can form a ring.
    for _ in creators:
        if thread not in creators:
            break
        thread = creators[thread]
    return thread


def _by_process(events: list[Event], processes: dict[int, int]) -> Iterator[Event]:
    """A thread's calls get its process's id, and only its `exit_group` ends the process."""
    ended = {e.pid for e in events if isinstance(e, Exit) and e.pid not in processes}
    for event in events:
        if isinstance(event, Signal | Trace):
            event.target = processes.get(event.target, event.target)
        if isinstance(event, Syscall) and event.pid in processes:
            event.pid = processes[event.pid]
            if isinstance(event, Exit):
                if event.pid in ended or event.syscall != "exit_group":
                    continue
                ended.add(event.pid)
        yield event
