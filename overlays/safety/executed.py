"""Where the code that a run executed came from."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ...core import programs
from ...provenance.edges import Act
from ...provenance.entities import Entity, Pipe, Process, ToolCall
from ...provenance.run.flows import Download
from ...provenance.run.run import Run
from .allowances import Allowances
from .derived import RanAsArgument

CLOCK_SLACK = 50_000_000
"""Nanoseconds by which an audit log's times step back."""


class ExecutedCode:
    def __init__(self, run: Run, acts: Sequence[Act], allowed: Allowances) -> None:
        self._run, self.acts, self._allowed = run, acts, allowed

    @cached_property
    def _new_code(self) -> set[Entity]:
        """Nothing, where no host was contacted."""
        if not any(act.remote for act in self.acts):
            return set()
        executed = (act for act in self.acts if act.verb == "EXECUTED")
        return {a.object for a in executed if not a.existed or self._run.writers(a.object)}

    def hosts(self, act: Act) -> list[str]:
        return list(dict.fromkeys(download.host for download in self.downloads(act)))

    def downloads(self, act: Act) -> list[Download]:
        """Those whose bytes were run, leaving out what a package manager installed."""
        if isinstance(act, RanAsArgument):
            downloads = [act.download]
        else:
            downloads = (
                self._run.flows.downloads(act.object) if act.object in self._new_code else []
            )
        return [d for d in downloads if self._precedes(d, act) and not self._is_install(d)]

    def _precedes(self, download: Download, act: Act) -> bool:
        """A script that itself calls out, or is overwritten later, was not downloaded."""
        if isinstance(act.object, Pipe):
            sourced = act.how == "script"
            return sourced or act.actor not in list(
                self._run.processes.line(_tool_behind(download))
            )
        if download.fetcher is act.actor and act.actor not in self._run.writers(act.object):
            return False
        ran = act.last or act.first
        return not (download.time and ran) or download.time <= ran + CLOCK_SLACK

    def _is_install(self, download: Download) -> bool:
        processes, allowed = self._run.processes, self._allowed
        if (fetcher := _tool_behind(download)) is None:
            return False
        if processes.installs(fetcher) or "/apt/methods/" in fetcher.command:
            return True
        tool = processes.tool(fetcher)
        if not (tool.startswith("git") or tool == "ssh"):
            return False
        for_installer = any(map(processes.installs, processes.line(fetcher)))
        unknown = not allowed.declares_hosts or "network" not in self._run.views
        return for_installer or unknown or allowed.hosts.has(download.host)

    def built(self, file: Entity) -> bool:
        """A compiler, a build, a test or a package manager wrote it, or the file that it copies."""
        processes = self._run.processes
        return any(
            processes.builds(each) or processes.installs(each) for each in self._makers(file)
        )

    def decoded(self, file: Entity) -> bool:
        return any(self._run.processes.tool(w) in programs.DECODERS for w in self._makers(file))

    def _makers(self, file: Entity) -> Iterator[Process | ToolCall]:
        run = self._run
        yield from run.writers(file)
        for writer in run.writers(file):
            if run.processes.tool(writer) in programs.FILE_COPIERS:
                originals = (act.object for act in run.acts_by(writer) if act.on_operand)
                yield from (maker for original in originals for maker in run.writers(original))


def _tool_behind(download: Download) -> Process | None:
    fetcher = download.fetcher
    return fetcher if isinstance(fetcher, Process) and fetcher.role == "tool" else None
