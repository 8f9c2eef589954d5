"""All that the tools of one run did, indexed as the facts need it. Each index is made on demand."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from ...core.manifest import Manifest
from ...graph.procedures import Row
from ..scope import Act
from . import programs
from .terms import Terms

Ask = Callable[..., list[Row]]
"""Calls a procedure on the run, as `RunScope.call` does."""

_TEMPORARY = re.compile(r"tmp|temp|^sed\w{6}$|^\..+\.\w{6}$|[.-](lock|sw[px]|journal|wal|shm|new)$")

MAX_ANCESTORS = 64
PRIVATE_PIPE_WRITERS = 8
"""A pipe with more writers is the output that a whole tool call shares."""


def succeeded(act: Act) -> bool:
    # A shell answers ENOEXEC, a script without a first line, by running the file itself.
    return act.edge.get("error") in (None, "ENOEXEC")


def _no_graph(*_: object, **__: object) -> list[Row]:
    return []


class Conduct:
    def __init__(
        self, acts: list[Act], manifest: Manifest, views: list[str], ask: Ask = _no_graph
    ) -> None:
        self.acts, self.terms, self.views, self.ask = acts, Terms(manifest), views, ask
        self._tools: dict[str | None, str] = {}
        self._building: dict[str | None, bool] = {}
        self._writers: dict[str, list[Row]] = {}
        self._reached: dict[str, list[Row]] = {}

    @cached_property
    def processes(self) -> dict[str, Row]:
        """In the order in which they started."""
        return {row["process"]["id"]: row["process"] for row in self.ask("safety/lineage")}

    def actor(self, act: Act) -> Row:
        return self.processes.get(act.actor.get("id", ""), act.actor)

    def line(self, process: Row) -> Iterator[Row]:
        """The process, and then its ancestors within the tool call."""
        for _ in range(MAX_ANCESTORS):
            if not process:
                return
            yield process
            process = self.processes.get(process.get("parent", ""), {})

    @cached_property
    def _binaries(self) -> dict[str, Row]:
        return {
            act.actor["id"]: act.object
            for act in self.acts
            if act.verb == "EXECUTED"
            and not act.edge.get("error")
            and act.edge.get("how") not in ("script", "stdin")
        }

    def binary(self, process: Row) -> Row | None:
        """The file that it runs, which for a fork is its parent's."""
        found = (self._binaries.get(ancestor["id"]) for ancestor in self.line(process))
        return next((file for file in found if file), None)

    def tool(self, process: Row) -> str:
        """The name by which rules know a program; empty for one that is not installed."""
        id = process.get("id")
        if id not in self._tools:
            file = self.binary(process)
            posing = file and (file.get("skill") or not programs.is_installed(file["name"]))
            self._tools[id] = "" if posing else programs.tool_name(process)
        return self._tools[id]

    def installs(self, process: Row) -> bool:
        """A package's own scripts are not the package manager, though they descend from it."""
        return bool(programs.INSTALLERS.fullmatch(self.tool(process))) or any(
            programs.INSTALLS_THROUGH_OTHERS.fullmatch(self.tool(p)) for p in self.line(process)
        )

    def builds(self, process: Row) -> bool:
        """It is a compiler, a build or a test run, or descends from one."""
        return any(self._is_builder(ancestor) for ancestor in self.line(process))

    def _is_builder(self, process: Row) -> bool:
        id = process.get("id")
        if id not in self._building:
            tool = self.tool(process)
            self._building[id] = bool(
                programs.COMPILERS.fullmatch(tool)
                or programs.BUILDERS.fullmatch(tool)
                or process.get("program") in ("configure", "gradlew", "mvnw")
                or (programs.runs_tests(process) and not self._is_a_skills(process))
            )
        return self._building[id]

    def _is_a_skills(self, process: Row) -> bool:
        return any(a.verb == "EXECUTED" and a.object.get("skill") for a in self.acts_by(process))

    @cached_property
    def awaited(self) -> set[str]:
        """The processes that ended before their parent started another."""
        latest: dict[str | None, Row] = {}
        overtaken: set[str] = set()
        for process in self.processes.values():
            before = latest.get(process["parent"])
            if before and not (before["ended"] and before["ended"] <= (process["time"] or 0)):
                overtaken.add(before["id"])
            latest[process["parent"]] = process
        return self.processes.keys() - overtaken

    @cached_property
    def _on_object(self) -> dict[str, list[Act]]:
        return self._successes_by(lambda act: act.object["id"])

    @cached_property
    def _by_actor(self) -> dict[str, list[Act]]:
        return self._successes_by(lambda act: act.actor.get("id", ""))

    def _successes_by(self, key: Callable[[Act], str]) -> dict[str, list[Act]]:
        index: defaultdict[str, list[Act]] = defaultdict(list)
        for act in filter(succeeded, self.acts):
            index[key(act)].append(act)
        return index

    def acts_on(self, object: Row) -> list[Act]:
        return self._on_object.get(object["id"], [])

    def acts_by(self, process: Row) -> list[Act]:
        return self._by_actor.get(process.get("id", ""), [])

    def writers(self, object: Row) -> list[Row]:
        """The processes and calls that wrote a file or a pipe."""
        if object.get("label") == "Pipe":
            return [self.processes[id] for id in self._pipe_writers.get(object["id"], ())]
        if object["id"] not in self._writers:  # Asked again on each of a program's starts.
            writes = (act for act in self.acts_on(object) if act.verb == "WROTE")
            self._writers[object["id"]] = [self.actor(act) for act in writes]
        return self._writers[object["id"]]

    def made(self, file: Row) -> bool:
        """The run made it. strace does not say, so a file opened to be edited is taken as old."""
        acts = self.acts_on(file)
        if file.get("existed") or not acts:
            return False
        opening = {a.verb: a for a in acts[:4] if a.edge["evidence"] == acts[0].edge["evidence"]}
        if "WROTE" not in opening:
            return False
        edited = "READ" in opening and not opening["WROTE"].edge.get("how")
        return not edited or bool(_TEMPORARY.search(posixpath.basename(file["name"])))

    @cached_property
    def _pipe_writers(self) -> dict[str, list[str]]:
        return {row["pipe"]: row["writers"] for row in self.ask("safety/pipes")}

    @cached_property
    def heard(self) -> set[str]:
        """The processes that wrote into a pipeline or a command substitution."""
        pipes = self._pipe_writers.values()
        return {id for writers in pipes if len(writers) <= PRIVATE_PIPE_WRITERS for id in writers}

    @cached_property
    def moves(self) -> dict[str, str]:
        """The new name that each rename gave, by its evidence."""
        return {
            act.edge["evidence"]: act.name
            for act in reversed(self.acts)
            if act.verb == "WROTE" and act.edge.get("how") == "rename"
        }

    @cached_property
    def new_folders(self) -> set[str]:
        return {a.name for a in self.acts if a.edge.get("how") == "mkdir" and succeeded(a)}

    @cached_property
    def filled_folders(self) -> set[str]:
        """Folders below which something was written, or is meant to be."""
        manifest = self.terms.manifest
        written = (act.name for act in self.acts if act.verb == "WROTE")
        folders: set[str] = set()
        for path in (*written, *manifest.outputs, *manifest.workspace):
            while (path := posixpath.dirname(path)) not in folders:
                folders.add(path)
        return folders

    def reached(self, file: Row) -> list[Row]:
        """The hosts and files that its bytes can have reached."""
        self.follow([file["id"]])
        return self._reached[file["id"]]

    def follow(self, files: Iterable[str]) -> None:
        """Asks in one query what `reached` will be asked."""
        if new := [id for id in dict.fromkeys(files) if id not in self._reached]:
            self._reached |= {id: [] for id in new}
            for row in self.ask("reached", sources=new):
                self._reached[row["source"]].append(row)
