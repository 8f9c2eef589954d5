"""A run that is still going on, as far as the rules can know it without its graph."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from ...core.manifest import Manifest
from ...overlays.safety.facts import Facts
from ...provenance.draft import Access
from ...provenance.edges import Act
from ...provenance.entities import Entity, File, Process, ToolCall
from ...provenance.run.processes import Processes
from ...provenance.run.routine import Filter
from ...provenance.run.run import Run

_REMEMBERED_WRITERS = 100


class Past:
    """The little of earlier acts that the rules' facts need."""

    def __init__(self) -> None:
        self.first: list[Process] = []
        """The first process of a tool, once there is one."""
        self.writers: defaultdict[str, list[Process | ToolCall]] = defaultdict(list)
        self.new_folders: set[str] = set()

    def remember(self, processes: list[Process], accesses: Iterable[Access]) -> None:
        self.first = self.first or processes[:1]
        for access in accesses:
            if access.verb == "WROTE" and access.error is None and isinstance(access.target, File):
                writers = self.writers[access.target.name]
                if access.actor not in writers[-1:]:
                    writers.append(access.actor)
                    del writers[:-_REMEMBERED_WRITERS]
                if access.how == "mkdir":
                    self.new_folders.add(access.target.name)

    def keep_only(self, known: Callable[[str], object]) -> None:
        self.writers = defaultdict(list, {n: w for n, w in self.writers.items() if known(n)})
        self.new_folders = set(filter(known, self.new_folders))


class _LiveProcesses(Processes):
    def binary(self, process: Process) -> Entity | None:
        return process.binary


class RunSoFar(Run):
    """The latest acts, and the past."""

    def __init__(
        self,
        manifest: Manifest,
        views: Sequence[str],
        past: Past,
        processes: Sequence[Process] = (),
        acts: Sequence[Act] = (),
    ) -> None:
        super().__init__(manifest, views, Filter(), acts=acts)
        self._past, self._started = past, list(dict.fromkeys([*past.first, *processes]))

    @cached_property
    def processes(self) -> Processes:
        return _LiveProcesses(self._started, self.acts)

    @cached_property
    def new_folders(self) -> set[str]:
        return self._past.new_folders

    def writers(self, object: Entity) -> Sequence[Process | ToolCall]:
        return self._past.writers.get(object.name, ())

    def made(self, file: Entity) -> bool:
        return not (isinstance(file, File) and file.existed)


class ProvisionalFacts(Facts):
    """Where an excuse is likely to follow, the act is left to the next load."""

    def holds(self, name: str, act: Act) -> bool:
        if name == "staging" and act.how == "mkdir":
            return True
        if name == "parsed_as_netrc" and act.name.endswith("netrc"):
            return not self.asks_for(act)
        return super().holds(name, act)
