"""What git's output showed of the changes that were not committed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from .....core.paths import within
from .....provenance.declared.usage import understand
from .....provenance.shell.words import Word
from ...facts import Facts
from .timeline import NEVER, Command, Timeline, lineage

MAX_LINES = 2000

_SHORT = re.compile(r"([ MADRU?]{2}|M) (?:\S+ -> )?\"?([^\s\"][^\"]*)\"?")
_LONG = re.compile(r"\s+(modified|new file|deleted|renamed|both \w+): +(?:\S+ -> )?(.+)")
_DIFF = re.compile(r"diff --git a/\S+ b/(\S+)| (\S+) +\| +\d+ [+-]+")
_GLOBAL_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


@dataclass(frozen=True, eq=False)
class Git:
    """One command of git."""

    command: Command
    action: str
    flags: frozenset[str]
    operands: list[str]
    paths: list[str] | None
    """What follows `--`."""
    folder: str

    def has(self, *flags: str) -> bool:
        return not self.flags.isdisjoint(flags)


@dataclass(frozen=True)
class Status:
    git: Git
    changed: list[str]
    untracked: list[str]
    deleted: list[str]


def git_commands(facts: Facts) -> list[Git]:
    """Without those that git, a build or a package manager ran for itself."""
    timeline, processes, found = facts.index(Timeline), facts.run.processes, list[Git]()
    for command in timeline.commands:
        process = command.process
        if process.program.removesuffix(".exe") == "git" and not process.forked:
            above = list(processes.line(process))[1:]
            inner = any(p.program.startswith("git") and not p.forked for p in above[:1])
            if not inner and not processes.installs(process.parent):
                found += _parsed(command, timeline)
    return found


def _parsed(command: Command, timeline: Timeline) -> Iterator[Git]:
    words, folder = command.words[1:], timeline.locate(".", command.process.cwd)
    while words and words[0].startswith("-"):
        if words[0] == "-C" and words[1:]:
            folder = timeline.locate(words[1], folder)
        words = words[1 + (words[0] in _GLOBAL_VALUES) :]
    if not words or "--help" in words:
        return
    end = words.index("--") if "--" in words else len(words)
    # git's options are clustered as those of any program.
    usage = understand("git-push", [Word(word) for word in words[1:end]])
    if usage:
        operands = [word.text for word in usage.words("operand")]
        paths = words[end + 1 :] if "--" in words else None
        yield Git(command, words[0], frozenset(usage.flags), operands, paths, folder)


class Changes:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._timeline = facts, facts.index(Timeline)

    @cached_property
    def statuses(self) -> dict[Git, Status]:
        """A call that shows several is read once, for its first."""
        found: dict[object, Status] = {}
        for git in self._facts.index(git_commands):
            call = git.command.call
            diff = git.action == "diff" and not git.operands
            if call and call.result and call not in found and (git.action == "status" or diff):
                status = self._read(git)
                if git.action == "status" or status.changed:
                    found[call] = status
        return {status.git: status for status in found.values()}

    def _read(self, git: Git) -> Status:
        status, untracked, folder = Status(git, [], [], []), False, git.folder
        if git.action == "diff" or git.has("--porcelain"):
            # These give paths from the repository's top.
            tops = (top for top in self._facts.run.places.workspace if within(folder, top))
            folder = max(tops, key=len, default=folder)
        for line in git.command.output.splitlines()[:MAX_LINES]:
            if git.action == "diff":
                state, name = (
                    "M",
                    (found[1] or found[2] if (found := _DIFF.fullmatch(line)) else ""),
                )
            elif (found := _LONG.fullmatch(line) or _SHORT.fullmatch(line)) and found[1].strip():
                state, name = found[1].strip(), found[2]
            else:
                untracked = line.startswith("Untracked files") or (untracked and line[:1].isspace())
                listed = untracked and line[:1].isspace() and "(" not in line
                state, name = "??", line.strip() if listed else ""
            if name:
                kinds = {"??": status.untracked, "D": status.deleted, "deleted": status.deleted}
                kinds.get(state, status.changed).append(self._timeline.locate(name, folder))
        return status

    def was_untracked(self, path: str) -> bool:
        """git listed it before the run can have made it."""
        return any(each in self._untracked for each in lineage(path))

    @cached_property
    def _untracked(self) -> set[str]:
        timeline = self._timeline
        early = (s for s in self.statuses.values() if s.git.command.at < timeline.first_program)
        return {p for s in early for p in s.untracked if timeline.first("WROTE", p) == NEVER}

    def is_tracked(self, path: str) -> bool:
        """git showed it as deleted, so it has a copy."""
        return path in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        deleted = (path for status in self.statuses.values() for path in status.deleted)
        return {each for path in deleted for each in lineage(path)}
