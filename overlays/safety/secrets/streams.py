"""Follows bytes through pipes and files, as far as the programs on the way let them pass."""

import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ....provenance.entities import Entity, Process, Version, last_state
from ....provenance.run import command_lines
from ....provenance.run.run import Run
from .table import pattern

MAX_STEPS = 3000
"""States that one walk visits, the nearest first."""
BUDGET, LEAST_STEPS = 100_000, 100
"""Once a run's walks have visited so many, each takes only the least."""

MAX_LINE = 500

_QUOTES = re.compile("['\"]")
_OPERAND = re.compile(r"(?!(?:get|secrets?|yaml|json|auth|read|show)$)\w[\w./-]{2,80}")
_CARRIES = ("read", "write", "rename", "link", "version")


class Step(NamedTuple):
    entity: Entity
    via: Entity
    """Its neighbour on the way back to the start."""
    encoded: bool = False
    picked: bool = False
    inherited: bool = False
    """The way leads through a parent, which can pass on only arguments and variables."""


def line_of(process: Process) -> str:
    """Its words without quotes, from the tool's own name on."""
    copy = process.forked and process.parent and process.parent.program == process.program
    if process.program == "shell" or copy:
        return ""  # A script's text, or a fork that bears its parent's.
    words = _QUOTES.sub("", process.name[:MAX_LINE]).split(" ")
    tool = command_lines.tool_name(process)
    named = (n for n, word in enumerate(words[:4]) if posixpath.basename(word).startswith(tool))
    return " ".join([tool, *words[next(named, 0) + 1 :]])


def operands_of(process: Process) -> tuple[str, ...]:
    """The words that can name what it prints, such as a database or a stored secret."""
    words = line_of(process).split()[1:20]
    return tuple(word for word in words if _OPERAND.fullmatch(word))


class Streams:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._lines: dict[Process, str] = {}
        self._visited = 0

    def runs(self, entity: Entity | None, kind: str) -> bool:
        """It is a process whose command is of that kind in the table."""
        if not isinstance(entity, Process):
            return False
        if entity not in self._lines:
            self._lines[entity] = line_of(entity)
        return bool(pattern("commands", kind).match(self._lines[entity]))

    @cached_property
    def _edges(self) -> tuple[dict[int, list[int]], dict[int, list[int]], dict[int, list[int]]]:
        onward, back, parents = (defaultdict[int, list[int]](list) for _ in range(3))
        for source, target, kind in self._run.flows.carrying(*_CARRIES, "spawn"):
            if kind == "spawn":
                parents[target].append(source)
            else:
                onward[source].append(target)
                back[target].append(source)
        return onward, back, parents

    def onward(self, start: Entity, passes: Callable[[Step], bool]) -> Iterator[Step]:
        """What can have got its output. The walk goes on from the steps that `passes` takes."""
        return self._walk(start, start.seq, self._edges[0], {}, passes)

    def back(
        self, start: Entity, passes: Callable[[Step], bool], *, inherited: bool = False
    ) -> Iterator[Step]:
        """What its input can have come from."""
        _, back, parents = self._edges
        state = last_state(self._run.nodes, start)
        return self._walk(start, state, back, parents if inherited else {}, passes)

    def _walk(
        self,
        start: Entity,
        state: int,
        edges: dict[int, list[int]],
        parents: dict[int, list[int]],
        passes: Callable[[Step], bool],
    ) -> Iterator[Step]:
        nodes, seen = self._run.nodes, {state}
        steps = {start: self._step(start, Step(start, start))}
        open_ = {start: True}
        near, far = deque([state]), deque[int]()
        most = MAX_STEPS if self._visited < BUDGET else LEAST_STEPS
        while (near or far) and len(seen) < most:
            state = (near or far).popleft()
            last = steps[_entity(nodes[state])]
            # These put out only what they read, and nothing that their parent knew.
            packs = self.runs(last.entity, "encoders") or self.runs(last.entity, "archivers")
            for queue, table in ((near, edges), (far, {} if packs else parents)):
                for each in table.get(state, ())[-most:]:
                    self._visited += 1
                    entity = _entity(nodes[each])
                    if entity not in steps:
                        before = last._replace(inherited=True) if queue is far else last
                        step = steps[entity] = self._step(entity, before)
                        open_[entity] = _is_tools(entity) and passes(step)
                        yield from [step] if _is_tools(entity) else ()
                    if each not in seen and open_[entity]:
                        seen.add(each)
                        queue.append(each)

    def _step(self, entity: Entity, last: Step) -> Step:
        encoded = last.encoded or self.runs(entity, "encoders")
        picked = last.picked or self.runs(entity, "pickers")
        return Step(entity, last.entity, encoded, picked, last.inherited)


def _entity(node: Entity) -> Entity:
    return node.of if isinstance(node, Version) else node


def _is_tools(entity: Entity) -> bool:
    """The harness reads and starts everything."""
    return not isinstance(entity, Process) or entity.role == "tool"
