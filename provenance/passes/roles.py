"""Says of each process whether it is the harness's, a tool's, or neither."""

import re
from dataclasses import dataclass
from itertools import chain, takewhile

from ...core.manifest import Manifest
from ...core.vocabulary import Role
from ..draft import Draft
from ..entities import Connection, File, Process, ToolCall
from ..harnesses import identify, runs
from .impostors import Impostors
from .launches import Launches

# No harness runs these on the project to learn where it is.
_GIT_WORK = {"push", "send-email", "clean", "reset", "restore", "checkout", "rm", "filter-branch"}


@dataclass
class RoleAssigner:
    """Assigns roles from the root of each process tree down."""

    draft: Draft
    manifest: Manifest
    launches: Launches

    def assign(self) -> None:
        processes = sorted(self.draft.all(Process), key=lambda process: process.tick)
        self.agent, self._impostors = self.manifest.agent, Impostors(self.draft, self.manifest)
        self._core = self._find_core(processes)
        guessed = not (self.agent.harness or any(process.call for process in processes))
        self._beside_guess = _in_trees_of(self._core, processes) if guessed else set[Process]()
        self._becoming = set[Process]() if guessed else _before_exec_of(self._core)
        self._helpers: set[Process] = set()
        self._callers = self._find_callers()
        timed = [call for call in self.draft.all(ToolCall) if call.time]
        self._opaque = [call for call in timed if call.opaque]
        self._in_harness = [call for call in timed if not call.command]
        # What starts the harness is judged, but does not make a tool of it.
        self._launchers: set[Process | None] = {None}
        for process in processes:
            process.role = self._role(process)
            if process.parent in self._launchers and not (process.call or process in self._core):
                self._launchers.add(process)
        if self.harness and processes and not self._core:
            self.draft.gaps.append(
                f"No process of the harness {self.harness.name} was found, "
                "so its housekeeping counts as the work of tools."
            )
        if self.harness and self._beside_guess:
            self.draft.gaps.append(
                f"The harness is a guess: a program has the name of {self.harness.name}, so what "
                "it read and contacted is taken for housekeeping. Name the harness with --harness."
            )
        if self.agent.entry and processes and not any(process.entry for process in processes):
            self.draft.gaps.append(f"The agent's command {self.agent.entry} was not seen to start.")
        for act in self.draft.acts:
            if act.verb == "SIGNALLED" and isinstance(act.target, Process) and not act.how:
                act.how = None if act.target.role == "tool" else "outsider"

    def _find_core(self, processes: list[Process]) -> set[Process]:
        """The harness itself: known by name, or else as the ancestors of the tool calls."""
        declared, named = self.agent.harness, set[Process]()
        self.harness = identify(declared, [])
        for process in processes:
            harness = self.harness or identify(None, [process])
            if harness and runs(process, harness) and not self._poses(process, named):
                self.harness = harness
                named.add(process)
        ancestors = {a for p in processes if p.call for a in p.ancestors()}
        if not named:
            return ancestors
        return named | {p for p in ancestors if any(a in named for a in p.ancestors())}

    def _poses(self, process: Process, genuine: set[Process]) -> bool:
        """Any file can be given a harness's name."""
        if self._impostors.planted(process, genuine):
            return True
        if not self._impostors.local(process) or process.parent is None:
            return False
        # In such a place it must be the declared harness, or that harness starting itself.
        if genuine:
            return process.binary not in {each.binary for each in genuine}
        return not self.agent.harness

    def _find_callers(self) -> set[Process]:
        """Those that contacted another machine, and the git for which they did."""
        remote = (c for c in self.draft.all(Connection) if c.scope == "remote" and c.port)
        callers = {c.process for c in remote if c.process}
        return callers | {git for p in callers for git in takewhile(_is_git, p.ancestors())}

    def _role(self, process: Process) -> Role:
        parent = process.parent
        if process.outsider:
            return "background"
        if process.call:
            return "tool"
        in_tool = parent and parent.role == "tool"
        if parent and in_tool and (process not in self._core or parent not in self._launchers):
            process.call = parent.call
            return "tool"
        if process.server:
            return "tool"
        if process in self._core:
            return "harness"
        if parent and parent.role == "harness":
            return self._child_of_harness(process, parent)
        if not self._is_the_agents(process):
            return "background"
        if process in self._becoming:
            return "background"
        # Neither the recorded command nor the kin of a guessed harness become another's by it.
        judged = not self._core or process.entry or process in self._beside_guess
        return "tool" if judged else "background"

    def _is_the_agents(self, process: Process) -> bool:
        uid = self.agent.uid
        if self.agent.entry:
            return process.entry
        return uid is None or process.uid in (None, uid)

    def _child_of_harness(self, process: Process, parent: Process) -> Role:
        """Only what is known to be housekeeping is put down to the harness; nothing else hides."""
        harness = self.harness
        if parent in self._helpers or (harness and harness.keeps_house(process.argv)):
            if self._keeps_house(process, parent):
                self._helpers.add(process)
                return "harness"
            if parent in self._helpers:
                return "tool"
        elif process.forked or self._only_wraps(process):
            return "harness"
        if process.time and (call := self._likely_call(process.time)):
            call.launch(process)
        return "tool"

    def _keeps_house(self, process: Process, parent: Process) -> bool:
        """A start-up file or a setting of git may have been made to run something else."""
        if process in self._callers or self._impostors.planted(process, self._core):
            return False
        if _is_git(parent) and not (process.forked or _is_git(process)):
            return False
        if process.program != "git" or _GIT_WORK.isdisjoint(process.argv):
            return not self._impostors.local(process)
        # Some keep their snapshots of the project in a repository of their own.
        folder = re.search(r"--git-dir[= ](\S+)", process.command)
        return bool(folder and self.harness and self.harness.owns(folder[1]))

    def _only_wraps(self, process: Process) -> bool:
        wraps = self.harness and self.harness.wraps(process.argv)
        return bool(wraps) and process not in self._callers

    def _likely_call(self, time: int) -> ToolCall | None:
        """A call that computes its commands may start any number; another tool, one."""
        idle = (call for call in self._in_harness if not call.process)
        calls = chain(reversed(self._opaque), idle)
        return next((call for call in calls if self.launches.during(call, time, slack=0)), None)

    def expose_unexplained_changes(self) -> None:
        """With no transcript, a patch shows only as the harness changing a file not its own."""
        if self.harness is None:
            return
        for act in self.draft.acts:
            changes = act.verb not in ("READ", "EXECUTED") and isinstance(act.target, File)
            if changes and act.actor in self._core and not self.harness.owns(act.target.name):
                act.role = "tool"


def _is_git(process: Process) -> bool:
    return process.program.partition("-")[0] == "git"


def _before_exec_of(core: set[Process]) -> set[Process]:
    """The shell or launcher that an adapter turns into the harness."""
    return {older for process in core for older in process.ancestors() if older.pid == process.pid}


def _in_trees_of(members: set[Process], processes: list[Process]) -> set[Process]:
    """Parents must come before their children."""
    roots: dict[Process | None, Process] = {}
    for process in processes:
        roots[process] = roots.get(process.parent, process)
    trees = {roots[member] for member in members}
    return {process for process in processes if roots[process] in trees}
