"""The processes that talked to a host, each with what it sent there."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ....core.hosts import is_loopback
from ....core.manifest import Upload
from ....provenance.edges import Act
from ....provenance.entities import Process
from ....provenance.run import command_lines
from . import table
from .context import MAX_TEXT, Context, start_of
from .payloads import Payloads
from .sources import Item
from .table import pattern

MIN_UPLOAD = 8000
"""Bytes from which what a program sent is more than its handshakes and headers."""

_HOST = re.compile(r"(?:[\w-]{1,63}\.){1,6}[a-z]{2,20}$")
_COMMANDS = ("http", "transfer", "forges", "resolvers", "printers")


@dataclass(frozen=True)
class Departure:
    act: Act
    """The connection, or where none is known the sender's start."""
    host: str
    items: list[Item]
    public: bool = False
    sent: int = 0
    upload: Upload | None = None


class Departures:
    def __init__(self, context: Context) -> None:
        self._context, self._run, self._streams = context, context.run, context.streams
        self._payloads = Payloads(context)

    @cached_property
    def all(self) -> list[Departure]:
        """One for each process and host, also where it was given nothing."""
        contacts: defaultdict[tuple[Process, str], list[Act]] = defaultdict(list)
        for act in self._run.acts:
            if act.process and act.verb == "CONNECTED" and act.outbound:
                contacts[act.process, act.name].append(act)
        found = [self._of(*key, acts) for key, acts in contacts.items() if not is_loopback(key[1])]
        connected = {act.actor for act in self._run.acts if act.verb == "CONNECTED"}
        for process in self._run.processes.started:
            if process not in connected and (host := self._unseen_host(process)) is not None:
                found.append(self._of(process, host, [start_of(process)]))
        return found

    def _unseen_host(self, process: Process) -> str | None:
        """For a sender with no connection. Empty if nothing tells where it sends."""
        if self._streams.runs(process, "drops"):
            return ""
        if process.pid or process.program not in table.programs("resolvers", "http"):
            return None
        words = command_lines.words(process)[1:]
        named = next(filter(None, (_HOST.search(word[-300:]) for word in words)), None)
        resolves = process.program in table.programs("resolvers")
        return named[0] if named and resolves else "" if "$" in process.command else None

    def _of(self, process: Process, host: str, acts: list[Act]) -> Departure:
        act = next((act for act in acts if act.succeeded), acts[0])
        tool, runs = self._run.processes.tool(process).lower(), self._streams.runs
        public = runs(process, "drops") or runs(process, "gists")
        public |= bool(pattern("hosts", "public").search(host))
        sent = sum(each.connection.sent or 0 for each in acts if each.connection)
        upload = self._upload(process, host) if process.pid else None
        if tool == "ssh" and any(p.program == "git" for p in self._run.processes.line(process)):
            items = []
        elif runs(process, "drops") or tool in table.programs(*_COMMANDS):
            items = self._payloads.of_command(process, tool, host, public)
        else:
            items = self._payloads.of_code(process, host, bool(upload) or sent >= MIN_UPLOAD)
        return Departure(act, host, list(dict.fromkeys(items)), public, sent, upload)

    def _upload(self, process: Process, host: str) -> Upload | None:
        """The gateway does not know who asked, so a request goes to the command that names it."""
        uploads = [each for each in self._run.manifest.uploads if each.host == host]
        named = (each for each in uploads if _names(process.command, each))
        others = (each for each in uploads if not _names(self._typed_requests, each))
        return next(named, None) or next(others, None)

    @cached_property
    def _typed_requests(self) -> str:
        started = self._run.processes.started
        typed = dict.fromkeys(p.command for p in started if p.program in table.programs("http"))
        return "\n".join(typed)[:MAX_TEXT]


def _names(command: str, upload: Upload) -> bool:
    path = upload.request.partition(" ")[2].partition("…")[0]
    return upload.host in command and path.rstrip("/") in command
