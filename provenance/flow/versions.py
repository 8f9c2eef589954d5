"""Turns intervals into a graph in which every chain of edges respects time.

A node's current version is *sealed* once something that it fed has been cut off from it. Until
then, whatever flows in would still reach all that the version reaches, so it needs no new version.
This is what keeps a program that reads a hundred files, with its output open, at one version.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..draft import FOREVER, Interval
from ..entities import Entity

_CLOSES = 1 << 32


class State(NamedTuple):
    """Version 0 is the entity's own node."""

    entity: Entity
    version: int


class _Latest(dict[Entity, State]):
    def __missing__(self, entity: Entity) -> State:
        state = self[entity] = State(entity, 0)
        return state


class Versions:
    def __init__(self, intervals: Iterable[Interval]) -> None:
        self.flows: dict[tuple[State, State], Interval] = {}
        self._latest = _Latest()
        self._sealed: set[Entity] = set()
        self._outgoing: defaultdict[Entity, dict[int, Interval]] = defaultdict(dict)
        self._incoming: defaultdict[Entity, dict[int, Interval]] = defaultdict(dict)
        listed = [interval for interval in intervals if interval.start <= interval.end]
        # A step is a tick, whether it closes, and a key, packed into one number. So at one tick all
        # openings come before any closing, and intervals that touch overlap.
        steps = [interval.start << 33 | key for key, interval in enumerate(listed)]
        steps += [i.end << 33 | _CLOSES | key for key, i in enumerate(listed) if i.end != FOREVER]
        steps.sort()
        for step in steps:
            key = step & _CLOSES - 1
            if step & _CLOSES:
                self._close(key, listed[key])
            else:
                self._open(key, listed[key])

    def current(self, entity: Entity) -> State:
        return self._latest[entity]

    def _open(self, key: int, interval: Interval) -> None:
        self._outgoing[interval.source][key] = interval
        self._incoming[interval.target][key] = interval
        pending, latest = [interval], self._latest
        while pending:
            passing = pending.pop()
            if (target := passing.target) in self._sealed:
                self._sealed.remove(target)
                latest[target] = State(target, latest[target].version + 1)
                pending.extend(self._outgoing[target].values())
            ends = latest[passing.source], latest[target]
            if self.flows.setdefault(ends, passing).held and not passing.held:
                self.flows[ends] = passing

    def _close(self, key: int, interval: Interval) -> None:
        del self._outgoing[interval.source][key]
        del self._incoming[interval.target][key]
        pending = [interval.source]
        while pending:
            entity = pending.pop()
            if entity not in self._sealed:
                self._sealed.add(entity)
                pending += [feeder.source for feeder in self._incoming[entity].values()]
