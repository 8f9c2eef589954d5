"""The process table: who a pid is at each moment, and which descriptors it has."""

import posixpath
import shlex

from ...core.paths import within
from ...ingest.events import Exec, Exit, Seen, Spawn, Syscall
from ..draft import FOREVER, Access, Draft, FdInterval
from ..entities import Description, Entity, File, Pipe, Process, cite
from .mounts import Mounts
from .task import Descriptor, Fork, Mapping, Task

STANDARD_STREAMS = (0, 1, 2)


class Tasks:
    def __init__(self, draft: Draft, cwd: str | None) -> None:
        self._draft = draft
        self.node: str | None = None
        self._first_cwd = cwd
        self._mounts = Mounts()
        self._live: dict[int, Task] = {}
        # An audit log cannot tell clone3's threads from processes, so these wait until they act.
        self._maybe_threads: dict[int, Fork] = {}
        # Children that acted before their parent's fork was logged, with the parent's pid.
        self._unannounced: dict[int, int] = {}
        self._last_of_pid: dict[int, Process] = {}

    def of(self, event: Syscall) -> Task:
        task = self._live.get(event.pid)
        if task is None or self._pid_was_reused(task, event):
            if task:
                self._end(task, None)
            task = self._first_seen(event)
        if event.cwd is not None and event.cwd != task.cwd:
            self._note_cwd(task, event.cwd)
        task.ppid = event.ppid
        task.process.container = event.container or task.process.container
        return task

    def _note_cwd(self, task: Task, cwd: str) -> None:
        if task.cwd is None:
            task.process.cwd = task.process.cwd or cwd
        # strace gives it from the namespace's root, and audit from the process's.
        whole = not task.root or within(cwd, task.root)
        task.cwd = cwd if whole else f"{task.root}{cwd}".rstrip("/")

    def _pid_was_reused(self, task: Task, event: Syscall) -> bool:
        """A killed process leaves no audit record; only a parent that is no ancestor shows it."""
        if event.ppid == task.ppid or task.ppid is None or event.ppid not in self._live:
            return False
        return all(ancestor.pid != event.ppid for ancestor in task.process.ancestors())

    def _first_seen(self, event: Syscall) -> Task:
        fork = self._maybe_threads.pop(event.pid, None)
        parent = self._live.get(event.ppid) if event.ppid else None
        if fork and (event.ppid in (None, 1, fork.parent.pid) or parent is None):
            return self._start(event.pid, fork)
        if parent:
            self._unannounced[event.pid] = parent.process.pid
            return self._start(event.pid, self._fork(parent, event))
        process = Process(
            name=event.exe or f"pid {event.pid}",
            program=posixpath.basename(event.exe or "") or "?",
            pid=event.pid,
            uid=event.uid,
            cwd=event.cwd,
            forked=True,
            time=event.time or None,
            tick=self._draft.clock.tick(),
            evidence=cite(event),
        )
        task = self._register(Task(process, self._first_cwd, self._mounts))
        for fd in STANDARD_STREAMS:
            self.assign(task, fd, Description(None, fd == 0, fd != 0, process, process.evidence))
        return task

    def _register(self, task: Task) -> Task:
        self._add(task.process)
        self._live[task.process.pid] = task
        return task

    def _add(self, process: Process) -> Process:
        process.node = self.node
        self._last_of_pid[process.pid] = self._draft.add(process)
        return process

    def _fork(self, parent: Task, event: Syscall) -> Fork:
        parent.has_children = True
        shared = {fd: (d.hold.description, d.cloexec) for fd, d in parent.descriptors.items()}
        mapped = [(key, hold.description.evidence) for key, hold in parent.mappings.items()]
        view, when = (
            (parent.cwd, parent.mounts, parent.root),
            (self._draft.clock.tick(), event.time),
        )
        return Fork(parent.process, *view, shared, mapped, *when, cite(event))

    def _start(self, pid: int, fork: Fork) -> Task:
        parent = fork.parent
        process = Process(
            name=parent.name,
            program=parent.program,
            binary=parent.binary,
            pid=pid,
            uid=parent.uid,
            cwd=fork.cwd and fork.mounts.outside(fork.cwd) if fork.mounts.table else fork.cwd,
            forked=True,
            parent=parent,
            time=fork.time or None,
            tick=fork.tick,
            evidence=fork.evidence,
        )
        task = self._register(Task(process, fork.cwd, fork.mounts, fork.root))
        for mapping, evidence in fork.mappings:
            self.map(task, mapping, evidence, fork.tick)
        for fd, (description, cloexec) in fork.descriptors.items():
            self._hold(task, fd, description, cloexec, fork.tick)
        return task

    def spawn(self, parent: Task, event: Spawn) -> None:
        if self._unannounced.pop(event.child, None) == event.pid:
            return
        if vanished := self._live.get(event.child):
            self._end(vanished, None)
        fork = self._fork(parent, event)
        if event.own_mounts:
            fork.mounts = fork.mounts.unshared()
        if event.syscall == "clone3":
            self._maybe_threads[event.child] = fork
        else:
            self._start(event.child, fork)

    def execute(self, task: Task, event: Exec, binary: File, *, entry: bool) -> Process:
        for fd in [fd for fd, descriptor in task.descriptors.items() if descriptor.cloexec]:
            self.close(task, fd)
        while task.mappings:
            task.mappings.popitem()[1].end = self._draft.clock.now
        if entry or task.has_children or not task.process.forked:
            self._replace_image(task, event)
        process = task.process
        process.name = shlex.join(event.argv) or binary.name
        process.program = posixpath.basename(event.path.name or binary.name)
        process.argv, process.cut, process.binary = event.argv, event.cut, binary
        process.forked, process.entry, process.cwd = False, entry, task.cwd
        if task.is_confined and task.cwd:
            self._choose_names(task, task.cwd, event)
        process.uid = process.uid if event.uid is None else event.uid
        process.evidence = cite(event)
        process.streams = tuple(task.description(fd) for fd in STANDARD_STREAMS)
        self._note_streams(task, event)
        return process

    def _choose_names(self, task: Task, cwd: str, event: Exec) -> None:
        """A sandbox around the agent has the workspace within, so its own names are what count."""
        workspace = self._first_cwd or "/"
        inside, outside = cwd.removeprefix(task.root), task.mounts.outside(cwd)
        if within(outside, workspace) or not within(inside, workspace):
            task.process.cwd = outside
            return
        task.cwd = task.process.cwd = inside or "/"
        task.mounts, task.root = Mounts(private=task.mounts.private), ""
        self._draft.gaps.append(
            f"The workspace is mounted from {outside}: from there on, paths are those within "
            f"the sandbox ({cite(event)})."
        )

    def describe(self, task: Task, event: Seen, binary: File) -> bool:
        """Names a process whose exec was not recorded. False if it has a name already."""
        process = task.process
        inherited = process.parent and shlex.join(event.argv) == process.name
        if not process.forked or not event.argv or inherited:
            return False
        process.name, process.argv, process.binary = shlex.join(event.argv), event.argv, binary
        process.program = posixpath.basename(event.argv[0]) or posixpath.basename(binary.name)
        process.forked, process.cwd = False, task.cwd
        return True

    def _replace_image(self, task: Task, event: Exec) -> None:
        old = task.process
        old.ended, old.end_tick = event.time or None, self._draft.clock.tick()
        task.has_children = False
        task.process = self._add(
            Process(
                name=old.name,
                program=old.program,
                pid=old.pid,
                uid=old.uid,
                parent=old,
                time=old.ended,
                tick=old.end_tick,
                evidence=cite(event),
            )
        )
        for fd, descriptor in list(task.descriptors.items()):
            descriptor.hold.end = old.end_tick
            self._hold(task, fd, descriptor.hold.description, False, old.end_tick)

    def _note_streams(self, task: Task, event: Exec) -> None:
        """A program reads and writes its standard streams, though another opened them."""
        process = task.process
        for fd, description in enumerate(process.streams):
            if description is None or description.opener is process:
                continue
            if isinstance(description.target, File | Pipe) and (fd == 0 or description.write):
                verb = "WROTE" if fd else "READ"
                tick, time = self._draft.clock.now, event.time or None
                evidence = description.evidence
                self._draft.acts.append(
                    Access(process, verb, description.target, tick, time, evidence, how="inherited")
                )

    def exit(self, task: Task, event: Exit) -> None:
        task.process.exit_code, task.process.killed_by = event.code, event.signal
        self._end(task, event.time or None)

    def _end(self, task: Task, time: int | None) -> None:
        tick = self._draft.clock.tick()
        task.process.ended, task.process.end_tick = time, tick
        numbered = (descriptor.hold for descriptor in task.descriptors.values())
        for hold in (*task.nameless, *task.mappings.values(), *numbered):
            hold.end = tick
        del self._live[task.process.pid]

    def named(self, pid: int, event: Syscall) -> Process:
        """The process that a signal or a trace is aimed at."""
        if pid not in self._live and pid in self._maybe_threads:
            return self._maybe_threads[pid].parent
        if pid not in self._last_of_pid:
            self._add(
                Process(
                    name="every process" if pid == -1 else f"pid {pid}",
                    program="?",
                    pid=pid,
                    forked=True,
                    outsider=True,
                    tick=self._draft.clock.now,
                    evidence=cite(event),
                )
            )
        return self._last_of_pid[pid]

    def assign(
        self, task: Task, fd: int | None, description: Description, cloexec: bool = False
    ) -> None:
        """Where closes are not recorded, a number that is given out again shows one."""
        if fd is None or fd < 0:
            # The sensor shows no descriptors, so the access lasts as long as the process.
            tick = self._draft.clock.tick()
            task.nameless.append(
                FdInterval(task.process, description, description.target, tick, False)
            )
            self._draft.holds.append(task.nameless[-1])
            return
        if fd in task.descriptors:
            self.close(task, fd)
        if fd in STANDARD_STREAMS and description.opener is not task.process:
            description.handed_on = True
        self._hold(task, fd, description, cloexec, self._draft.clock.tick())

    def _hold(
        self, task: Task, fd: int, description: Description, cloexec: bool, tick: int
    ) -> None:
        hold = FdInterval(
            task.process, description, description.target, tick, fd in STANDARD_STREAMS
        )
        self._draft.holds.append(hold)
        task.descriptors[fd] = Descriptor(hold, cloexec)

    def map(self, task: Task, mapping: Mapping, evidence: str, tick: int) -> None:
        """It outlasts the descriptor, if there was one, and a fork uses it as its own."""
        if mapping not in task.mappings:
            description = Description(*mapping, task.process, evidence)
            hold = FdInterval(task.process, description, description.target, tick, False)
            task.mappings[mapping] = hold
            self._draft.holds.append(hold)

    def close(self, task: Task, fd: int) -> None:
        if descriptor := task.descriptors.pop(fd, None):
            hold = descriptor.hold
            hold.end = self._draft.clock.tick()
            # A child that redirects a stream before it execs has not used the one it inherited.
            if task.process.forked and not task.has_children and hold.start == task.process.tick:
                hold.standard = False

    def retarget(self, moved: dict[Entity, Entity], tick: int) -> None:
        """Open descriptors follow a file to its new name."""
        for task in self._live.values():
            for fd, descriptor in list(task.descriptors.items()):
                hold = descriptor.hold
                if hold.target in moved:
                    hold.end, hold.description.target = tick, moved[hold.target]
                    self._hold(task, fd, hold.description, descriptor.cloexec, tick)

    def move_cwds(self, old: str, new: str) -> None:
        for task in self._live.values():
            if task.cwd and f"{task.cwd}/".startswith(f"{old}/"):
                task.cwd = new + task.cwd[len(old) :]

    def forget_ended(self, before: int) -> None:
        """Drops the processes that ended by this tick, unless one that lives descends from them."""
        # A signal to a process group names its leader, which may be long gone.
        leaders = {each for task in self._live.values() for each in task.process.ancestors()}

        def is_over(process: Process) -> bool:
            return (process.end_tick or FOREVER) <= before and process not in leaders

        self._last_of_pid = {pid: p for pid, p in self._last_of_pid.items() if not is_over(p)}
        threads = self._maybe_threads.items()
        self._maybe_threads = {pid: fork for pid, fork in threads if not is_over(fork.parent)}
        children = self._unannounced.items()
        self._unannounced = {pid: ppid for pid, ppid in children if pid in self._last_of_pid}
        for task in self._live.values():
            task.nameless = [hold for hold in task.nameless if hold.start > before]
