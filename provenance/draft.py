"""What the passes of a build add to: entities, acts, and the intervals that carry flow."""

import sys
from array import array
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import TypeVar

from ..core.vocabulary import Grade, Role
from ..ingest.events import Syscall
from .entities import Description, Entity, Process, ToolCall, cite

AnEntity = TypeVar("AnEntity", bound=Entity)

FOREVER = sys.maxsize


@dataclass(slots=True)
class Access:
    """One call by one actor on one object. Repeats are folded when the graph is finished."""

    actor: Process | ToolCall
    verb: str
    target: Entity
    tick: int
    time: int | None
    evidence: str
    syscall: str | None = None
    error: str | None = None
    spelled: str | None = None
    how: str | None = None
    value: int | None = None
    grade: Grade = "observed"
    role: Role | None = None
    """Overrides the actor's role."""


@dataclass(slots=True)
class FdInterval:
    """A process has a descriptor from one tick to another."""

    process: Process
    description: Description
    target: Entity | None
    start: int
    standard: bool
    """It is standard input, output or error."""
    end: int = FOREVER


@dataclass(slots=True)
class Interval:
    """Flow can pass from `source` to `target` at any tick from `start` to `end`."""

    source: Entity
    target: Entity
    start: int
    end: int
    kind: str
    evidence: str
    grade: Grade = "observed"
    held: bool = False


@dataclass(slots=True)
class Edge:
    type: str
    source: Entity
    target: Entity
    grade: Grade | None = None
    evidence: str = ""


class Clock:
    """Ticks give the order of events, which their timestamps are too coarse to give."""

    def __init__(self) -> None:
        self.now = 0
        self._times = array("q")
        self._ticks = array("q")

    def tick(self) -> int:
        self.now += 1
        return self.now

    def observe(self, time: int) -> None:
        if time and (not self._times or time > self._times[-1]):
            self._times.append(time)
            self._ticks.append(self.now)

    def forget_times(self) -> None:
        del self._times[:-1], self._ticks[:-1]

    def tick_at(self, time: int | None) -> int | None:
        """The last tick at or before `time`, if both the caller and the log have a clock."""
        if not time or not self._times:
            return None
        later = bisect_right(self._times, time)
        return self._ticks[later] if later < len(self._ticks) else self.now


@dataclass
class Draft:
    clock: Clock = field(default_factory=Clock)
    entities: list[Entity] = field(default_factory=list[Entity])
    acts: list[Access] = field(default_factory=list[Access])
    holds: list[FdInterval] = field(default_factory=list[FdInterval])
    intervals: list[Interval] = field(default_factory=list[Interval])
    edges: list[Edge] = field(default_factory=list[Edge])
    gaps: list[str] = field(default_factory=list[str])

    def add(self, entity: AnEntity) -> AnEntity:
        self.entities.append(entity)
        return entity

    def all(self, kind: type[AnEntity]) -> list[AnEntity]:
        return [entity for entity in self.entities if isinstance(entity, kind)]

    def act(
        self,
        actor: Process,
        event: Syscall,
        verb: str,
        target: Entity,
        spelled: str | None = None,
        how: str | None = None,
        value: int | None = None,
    ) -> Access:
        tick, time, call, error = self.clock.tick(), event.time or None, event.syscall, event.error
        act = Access(actor, verb, target, tick, time, cite(event), call, error, spelled, how, value)
        self.acts.append(act)
        return act

    def relate(
        self, source: Entity, type: str, target: Entity, evidence: str, grade: Grade = "observed"
    ) -> None:
        self.edges.append(Edge(type, source, target, grade, evidence))

    def flow(
        self,
        source: Entity,
        target: Entity,
        tick: int,
        kind: str,
        evidence: str,
        grade: Grade = "observed",
    ) -> None:
        """Flow at one instant."""
        self.intervals.append(Interval(source, target, tick, tick, kind, evidence, grade))
