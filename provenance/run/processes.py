"""The processes of a run's tool calls: their ancestors, and the programs that they are."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ...core import programs
from ..edges import Act
from ..entities import Entity, File, Process
from . import command_lines

MAX_ANCESTORS = 64


class Processes:
    """Methods take any actor. One that is no process has no ancestors and no program."""

    def __init__(self, started: Sequence[Process], acts: Sequence[Act]) -> None:
        self.started = started
        """In the order in which they started."""
        self._acts = acts
        self._tools: dict[Entity | None, str] = {}
        self._building: dict[Process, bool] = {}

    def line(self, actor: Entity | None) -> Iterator[Process]:
        """The process, and then its ancestors within the tool call."""
        for _ in range(MAX_ANCESTORS):
            if not isinstance(actor, Process):
                return
            yield actor
            actor = actor.parent if actor.parent and actor.parent.role == "tool" else None

    @cached_property
    def _executions(self) -> list[Act]:
        return [act for act in self._acts if act.verb == "EXECUTED"]

    @cached_property
    def _binaries(self) -> dict[Entity | None, Entity]:
        return {a.actor: a.object for a in self._executions if not (a.error or a.interpreted)}

    @cached_property
    def _running_skills(self) -> set[Entity | None]:
        return {act.actor for act in self._executions if act.succeeded and act.skill}

    def binary(self, process: Process) -> Entity | None:
        """The file that it runs, which for a fork is its parent's."""
        return next(filter(None, map(self._binaries.get, self.line(process))), None)

    def tool(self, actor: Entity | None) -> str:
        """The name by which rules know a program; empty for one that is not installed."""
        if not isinstance(actor, Process):
            return ""
        if actor not in self._tools:
            file = self.binary(actor)
            of_a_skill = isinstance(file, File) and file.skill
            posing = file and (of_a_skill or not command_lines.is_installed(file.name))
            self._tools[actor] = "" if posing else command_lines.tool_name(actor)
        return self._tools[actor]

    def installs(self, actor: Entity | None) -> bool:
        """A package's own scripts are not the package manager, though they descend from it."""
        return self.tool(actor) in programs.INSTALLERS or any(
            self.tool(each) in programs.INSTALLS_THROUGH_OTHERS for each in self.line(actor)
        )

    def builds(self, actor: Entity | None) -> bool:
        """It is a compiler, a build or a test run, or descends from one."""
        return any(map(self._is_builder, self.line(actor)))

    def _is_builder(self, process: Process) -> bool:
        if process not in self._building:
            tool = self.tool(process)
            self._building[process] = (
                tool in programs.COMPILERS
                or tool in programs.BUILDERS
                or process.program in programs.BUILD_SCRIPTS
                or (command_lines.runs_tests(process) and process not in self._running_skills)
            )
        return self._building[process]

    @cached_property
    def awaited(self) -> set[Process]:
        """Those that ended before their parent started another."""
        latest: dict[Process | None, Process] = {}
        overtaken: set[Process] = set()
        for process in self.started:
            before = latest.get(process.parent)
            if before and not (before.ended and before.ended <= (process.time or 0)):
                overtaken.add(before)
            latest[process.parent] = process
        return set(self.started) - overtaken
