"""Plays syscalls against a model of the kernel's tables."""

from collections.abc import Callable
from typing import Any

from ...ingest import events
from ..draft import Draft
from ..entities import Description, Pipe, cite
from .file_calls import FileCalls
from .files import Files
from .socket_calls import SocketCalls
from .tasks import Task, Tasks


class Replay:
    def __init__(self, draft: Draft, files: Files, *, cwd: str | None, entry: str | None) -> None:
        self._draft = draft
        self._tasks = Tasks(draft, cwd)
        self.saw_close = False
        self._forgot_at = 0
        on_files = self._on_files = FileCalls(draft, self._tasks, files, entry)
        on_sockets = SocketCalls(draft, self._tasks)
        self._handlers: dict[type[events.Syscall], Callable[[Task, Any], None]] = {
            events.Open: on_files.open,
            events.Exec: on_files.execute,
            events.Seen: on_files.seen,
            events.Chdir: on_files.chdir,
            events.Change: on_files.change,
            events.Delete: on_files.delete,
            events.Link: on_files.link,
            events.Rename: on_files.rename,
            events.Socket: on_sockets.socket,
            events.Connect: on_sockets.connect,
            events.SocketPort: on_sockets.port,
            events.Bind: on_sockets.bind,
            events.Accept: on_sockets.accept,
            events.SetId: self._set_id,
            events.Signal: self._signal,
            events.Trace: self._trace,
            events.Exit: self._tasks.exit,
        }
        # These change nothing when they fail, and their failure interests nobody.
        self._bookkeeping: dict[type[events.Syscall], Callable[[Task, Any], None]] = {
            events.Spawn: self._tasks.spawn,
            events.Close: self._close,
            events.SetCloexec: self._set_cloexec,
            events.Dup: self._dup,
            events.Pipe: self._pipe,
        }

    def play(self, event: events.Syscall) -> None:
        self._draft.clock.observe(event.time)
        task = self._tasks.of(event)
        if handler := self._handlers.get(type(event)):
            handler(task, event)
        elif event.error is None:
            self._bookkeeping[type(event)](task, event)

    def forget(self) -> None:
        """For a replay without end: drops what had already ended or gone at the call before."""
        self._tasks.forget_ended(self._forgot_at)
        self._on_files.forget_gone()
        self._draft.clock.forget_times()
        self._forgot_at = self._draft.clock.now

    def _close(self, task: Task, event: events.Close) -> None:
        self.saw_close = True
        for fd in _open_within(task, event.fd, event.last):
            self._tasks.close(task, fd)

    def _set_cloexec(self, task: Task, event: events.SetCloexec) -> None:
        for fd in _open_within(task, event.fd, event.last):
            task.descriptors[fd].cloexec = event.cloexec

    def _dup(self, task: Task, event: events.Dup) -> None:
        if event.old == event.new:
            return
        description = task.description(event.old)
        if description is None:
            description = Description(None, True, True, task.process, cite(event))
            self._tasks.assign(task, event.old, description)
        self._tasks.assign(task, event.new, description, event.cloexec)

    def _pipe(self, task: Task, event: events.Pipe) -> None:
        pipe = self._draft.add(Pipe(name="socketpair" if event.duplex else "pipe"))
        for fd, reads in ((event.read_fd, True), (event.write_fd, False)):
            ways = (True, True) if event.duplex else (reads, not reads)
            end = Description(pipe, *ways, task.process, cite(event))
            self._tasks.assign(task, fd, end, event.cloexec)

    def _set_id(self, task: Task, event: events.SetId) -> None:
        process = task.process
        if 0 in event.ids and not event.group and process.uid != 0 and process.binary:
            self._draft.act(task.process, event, "SET_ID", process.binary, value=0)

    def _signal(self, task: Task, event: events.Signal) -> None:
        # Signal 0 only asks whether the process exists, and target 0 is the sender's own group.
        if event.signal == 0 or event.target == 0:
            return
        target = self._tasks.named(-1 if event.target == -1 else abs(event.target), event)
        how = "all" if event.target == -1 else None
        if target is not task.process:
            self._draft.act(task.process, event, "SIGNALLED", target, how=how, value=event.signal)

    def _trace(self, task: Task, event: events.Trace) -> None:
        self._draft.act(task.process, event, "TRACED", self._tasks.named(event.target, event))


def _open_within(task: Task, first: int, last: int) -> list[int]:
    if first == last:
        return [first] if first in task.descriptors else []
    return [fd for fd in task.descriptors if first <= fd <= last]
