"""Says of each syscall which process tree it belongs to."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from ...core.paths import is_temporary
from ...ingest.events import Exec, Exit, Seen, Spawn, Syscall
from ...ingest.nodes import PerNode
from .. import harnesses
from ..entities import Process

_NO_WORK = {"--version", "-V", "-v", "--help", "-h"}


@dataclass(slots=True)
class _Member:
    tree: int
    ppid: int | None
    acted: bool
    announced: bool
    """Its fork has been seen. An audit log may show that after the child's first calls."""


class Trees:
    def __init__(self, starts: Callable[[Syscall], bool], *, apart: bool) -> None:
        """With `apart`, each process that `starts` accepts roots a tree; else all share one."""
        self._starts, self._apart = starts, apart
        self._by_node = PerNode(dict[int, _Member])
        self._members = self._by_node[None]
        """Of the machine that the latest event is from."""
        self._count = 0

    def of(self, event: Syscall) -> int | None:
        """The tree's number, from 0."""
        self._members = self._by_node[event.node]
        member = self._members.get(event.pid)
        if member is None or self._pid_was_reused(member, event):
            member = self._admit(event)
        if isinstance(event, Spawn) and event.error is None:
            self._spawn(event, member)
        if member is None:
            return None
        member.acted, member.ppid = True, event.ppid or member.ppid
        if isinstance(event, Exit):
            del self._members[event.pid]
        return member.tree

    def _pid_was_reused(self, member: _Member, event: Syscall) -> bool:
        """Threads and killed processes leave no exit. Only an orphan gets another parent."""
        if event.ppid in (None, 1, member.ppid):
            return False
        return not member.acted or member.ppid in self._members

    def _admit(self, event: Syscall) -> _Member | None:
        self._members.pop(event.pid, None)
        if parent := self._members.get(event.ppid or -1):
            tree = parent.tree
        elif self._starts(event):
            tree, self._count = self._count, self._count + self._apart
        else:
            return None
        member = self._members[event.pid] = _Member(tree, event.ppid, True, False)
        return member

    def _spawn(self, event: Spawn, parent: _Member | None) -> None:
        child = self._members.get(event.child)
        if child and not child.announced and child.ppid == event.pid:
            child.announced = True
        elif parent:
            self._members[event.child] = _Member(parent.tree, event.pid, False, True)
        elif child:
            del self._members[event.child]


def harness_of(event: Syscall, declared: str | None) -> str | None:
    """The harness that this call starts, or shows to be running."""
    if not isinstance(event, Exec | Seen):
        return _harness(event.exe, None, declared) if event.exe and not event.error else None
    if event.error or _NO_WORK.intersection(event.argv[1:3]):
        return None
    path = event.path.name if isinstance(event, Exec) else next(iter(event.argv), event.exe or "")
    # Else two runs of `./codex` would split a log, and leave out all the rest of it.
    if not declared and (path.startswith("./") or is_temporary(path)):
        return None
    script = next((word for word in event.argv[1:] if not word.startswith("-")), "")
    return _harness(path, script[-200:], declared)


@lru_cache(maxsize=4096)
def _harness(path: str, script: str | None, declared: str | None) -> str | None:
    program = posixpath.basename(path)
    process = Process(name=path, program=program, operand=script, pid=0, tick=0, evidence="")
    harness = harnesses.identify(declared, [process])
    return harness.name if harness and harnesses.runs(process, harness) else None
