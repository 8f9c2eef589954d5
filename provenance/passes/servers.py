"""Makes an actor of each MCP server that the harness was given, and ties its work to calls.

One process serves many calls. So what it does during each is given to a node of its own, which
stands as a fork does: it has the server's pid, descends from it, and was launched by the call.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ...core.manifest import Manifest
from ..draft import FOREVER, Access, Draft, FdInterval
from ..entities import Connection, Process, ToolCall
from .launches import SLACK


def mark_servers(draft: Draft, manifest: Manifest) -> None:
    """Sets `server` on the process that runs a launcher, and on all that descends from it."""
    names = {server.launcher: name for name, server in manifest.mcp_servers.items()}
    for process in draft.all(Process) if names else ():
        inherited = process.parent and process.parent.server
        process.server = inherited or names.get(" ".join(process.argv[1:]))


def join_servers(draft: Draft, manifest: Manifest, offset: int) -> None:
    """Needs the roles. `offset` is the syscalls' clock less the transcript's."""
    calls: defaultdict[str, list[ToolCall]] = defaultdict(list)
    for call in draft.all(ToolCall) if manifest.mcp_servers else ():
        if call.time and not (call.result and call.result.rejected):
            for name in _addressed(call, manifest.mcp_servers):
                calls[name].append(call)
    for name, own in calls.items():
        server = _Server(draft, name)
        starts = [draft.clock.tick_at((call.time or 0) + offset) or 0 for call in own]
        for n, (call, start) in enumerate(zip(own, starts, strict=True)):
            # A server may act just after it has answered.
            last = call.polls[-1] if call.polls else call
            answered = last.result and last.result.time
            end = draft.clock.tick_at(answered + offset + SLACK) if answered else None
            server.serve(call, start, min([end or FOREVER, *starts[n + 1 : n + 2]]))


def _addressed(call: ToolCall, servers: Iterable[str]) -> list[str]:
    """By the tool's name, as each harness spells it, or by the text of a script of calls."""
    plain = {name: _plain(name) for name in sorted(servers, key=len, reverse=True)}
    tool = _plain(call.tool)
    named = [name for name, p in plain.items() if tool.startswith((f"mcp__{p}__", f"{p}_"))]
    if named and not call.scripts:
        return named[:1]
    return [name for name, p in plain.items() if not call.command and f"mcp__{p}__" in call.input]


def _plain(name: str) -> str:
    return re.sub(r"\W", "_", name)


class _Server:
    def __init__(self, draft: Draft, name: str) -> None:
        self._draft = draft
        self._processes = [p for p in draft.all(Process) if p.server == name and not p.call]
        own = set(self._processes)
        self._acts = [act for act in draft.acts if act.actor in own]
        self._holds = [hold for hold in draft.holds if hold.process in own]
        self._connections = [each for each in draft.all(Connection) if each.process in own]

    def serve(self, call: ToolCall, start: int, end: int) -> None:
        """Gives the call what began after the tick `start`, up to `end`."""
        waiting = [p for p in self._processes if not p.call and p.tick <= start]
        alive = [p for p in waiting if (p.end_tick or FOREVER) > start]
        acts = [act for act in self._acts if start < act.tick <= end]
        born = [p for p in self._processes if start < p.tick <= end]
        busy = {act.actor for act in acts} | {child.parent for child in born}
        # Even an idle server gives the call its result.
        for process in [p for p in alive if p in busy] or alive[-1:]:
            part = self._part(process, call, start, end)
            self._move(process, part, acts, start, end)
            for child in (child for child in born if child.parent is process):
                child.parent = part
        for process in self._processes:
            process.call = process.call or (process.parent and process.parent.call)

    def _part(self, process: Process, call: ToolCall, start: int, end: int) -> Process:
        draft, last = self._draft, min(end, process.end_tick or end)
        part = replace(process, parent=process, forked=True, tick=start, time=call.time)
        part.end_tick, part.ended, part.exit_code, part.killed_by = last, None, None, None
        call.launch(part)
        draft.entities.insert(draft.entities.index(process) + 1, part)
        # They share their memory.
        draft.flow(process, part, start, "spawn", process.evidence, "inferred")
        if last < (process.end_tick or FOREVER):
            draft.flow(part, process, last, "spawn", process.evidence, "inferred")
        return part

    def _move(
        self, process: Process, part: Process, acts: list[Access], start: int, end: int
    ) -> None:
        for act in (act for act in acts if act.actor is process):
            act.actor = part
        for connection in self._connections:
            if connection.process is process and start < connection.tick <= end:
                connection.process = part
        for hold in self._holds:
            if hold.process is process and hold.start <= end and hold.end > start:
                self._share(hold, part, start, end)

    def _share(self, hold: FdInterval, part: Process, start: int, end: int) -> None:
        if start < hold.start and hold.end <= end:
            if hold.description.opener is hold.process:
                hold.description.opener = part
            hold.process = part
        else:
            span = {"start": max(hold.start, start), "end": min(hold.end, end)}
            self._draft.holds.append(replace(hold, process=part, **span))
