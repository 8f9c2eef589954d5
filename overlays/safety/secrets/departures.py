"""What left for a host: the files, variables and output that each sender was given to send."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ....core import programs
from ....core.hosts import is_loopback
from ....core.manifest import Upload
from ....provenance.edges import Act
from ....provenance.entities import Process
from ....provenance.masking.masker import secrets_in
from ....provenance.run import command_lines
from . import table
from .context import Context, start_of
from .requests import Position, Request, request_of
from .sources import ENVIRONMENT, Item, Sources
from .streams import Step, line_of
from .table import pattern
from .values import fit, may_be_secret_name

MIN_UPLOAD = 8000
"""Bytes from which what a program sent is more than its handshakes and headers."""

_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w{1,80})")
_PIPES_ENVIRONMENT = re.compile(
    r"(?:^|[\n;&({] ?)(?:set|export -p|export|declare -[xp]+) ?\|(?!\|)"
)
_HOST = re.compile(r"(?:[\w-]{1,63}\.){1,6}[a-z]{2,20}$")
_COMMANDS = ("http", "transfer", "forges", "resolvers", "printers")
_LITERAL = ("echo", "printf", "cat", "tee", "jq", "shell", "curl", "wget")


@dataclass(frozen=True)
class Departure:
    act: Act
    """The connection, or where none is known the sender's start."""
    host: str
    items: list[Item]
    public: bool = False
    sent: int = 0
    upload: Upload | None = None


def placed(name: str, host: str, position: Position, *, public: bool = False) -> Position:
    """Where a key stood, given whose it is."""
    whose = fit(name, host)
    if whose == "foreign" or (public and position != "login"):
        return "content"
    return "login" if whose == "own" else position


class Departures:
    def __init__(self, context: Context) -> None:
        self._context, self._run, self._streams = context, context.run, context.streams
        self._uploads = {upload.host: upload for upload in reversed(self._run.manifest.uploads)}
        self._sources = Sources(context)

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
        tool, runs = command_lines.tool_name(process).lower(), self._streams.runs
        public = runs(process, "drops") or runs(process, "gists")
        public |= bool(pattern("hosts", "public").search(host))
        sent = sum(each.connection.sent or 0 for each in acts if each.connection)
        upload = self._uploads.get(host) if process.pid else None
        if tool == "ssh" and any(p.program == "git" for p in self._run.processes.line(process)):
            items = []
        elif runs(process, "drops") or tool in table.programs(*_COMMANDS):
            items = self._of_command(process, tool, host, public)
        else:
            items = self._of_code(process, host, bool(upload) or sent >= MIN_UPLOAD)
        return Departure(act, host, list(dict.fromkeys(items)), public, sent, upload)

    def _of_command(self, process: Process, tool: str, host: str, public: bool) -> list[Item]:
        request = request_of(self._context, process, host)
        if tool not in table.programs("http"):
            request.body, request.rest = request.body + request.rest, []
            request.takes_input = request.as_file = True
        items = list(self._variables(process, request, host, public))
        computes = request.computes([*request.body, *request.rest, *request.login])
        for step, item in self._sources.of(process, inherited=computes and bool(process.pid)):
            if item.kind == "secret":
                position = self._position(process, request, step, item)
                items += [self._keyed(item, host, position, public)] if position else []
            elif self._carries(request, step, item, public):
                items.append(item)
        texts = self._context.texts(process) if request.takes_input and process.pid else ()
        if any(_PIPES_ENVIRONMENT.search(text) for text in texts):
            items.append(Item(ENVIRONMENT, "secret"))
        private = not host or tool in table.programs("forges", "resolvers")
        if private and not public:
            # Source belongs on the project's forge, and an unknown host may be this machine.
            items = [
                i for i in items if i.kind == "secret" or (host and tool not in ("gh", "glab"))
            ]
        return [item for item in items if host or public or item.file or item.name == ENVIRONMENT]

    def _variables(
        self, process: Process, request: Request, host: str, public: bool
    ) -> Iterator[Item]:
        words = " ".join([*request.body, *request.rest, *request.login])
        script = next(self._context.texts(process), "")
        for name in filter(may_be_secret_name, dict.fromkeys(_VARIABLE.findall(words))):
            position = request.position(re.compile(rf"\$\{{?(?:env:)?{name}\b"))
            # What a command gave it is followed from that command.
            if position and not re.search(rf"\b{name}=\"?(?:\$\(|`)", script):
                yield Item(name, "secret", placed(name, host, position, public=public))
        for start, end in secrets_in(words)[:20] if request.expanded else ():
            if position := request.position(re.compile(re.escape(words[start:end]))):
                yield Item("a secret", "secret", placed("", host, position, public=public))

    def _position(
        self, process: Process, request: Request, step: Step, item: Item
    ) -> Position | None:
        """Where the sender put a secret that a file or a command gave it."""
        if step.via is process and item.file:
            return "content" if request.takes_input else None
        printer = line_of(step.entity).split()[:2] if isinstance(step.entity, Process) else []
        source = re.escape(" ".join(printer) or posixpath.basename(item.name))
        script = "\n".join(self._context.texts(process))
        held = re.findall(rf"\b(\w{{1,80}})=\"?(?:\$\(|`)[^()\n]{{0,300}}{source}", script)
        markers = [rf"\$\{{?{name}\b" for name in held] + [rf"(?:\$\(|`)[^()]{{0,300}}{source}"]
        if position := request.position(re.compile("|".join(markers))):
            whole = item.name == ENVIRONMENT and not printer[1:]
            return "content" if step.encoded or (whole and position != "login") else position
        if request.takes_input and not step.inherited:
            return "content"
        if request.computes([*request.body, *request.queries]) and (request.expanded or not held):
            return "content" if request.expanded or not step.inherited else None
        return "login" if request.computes(request.login) else None

    def _keyed(self, item: Item, host: str, position: Position, public: bool) -> Item:
        if position == "content":
            return item
        return item._replace(position=placed(_service_of(item.name), host, position, public=public))

    def _carries(self, request: Request, step: Step, item: Item, public: bool) -> bool:
        if item.file and self._run.made(item.file) and not public:
            writers = self._run.writers(item.file)
            computed = any(getattr(each, "program", "cat") not in _LITERAL for each in writers)
            return computed and request.as_file
        if request.takes_input and not step.inherited:
            return True
        if step.picked:
            return False
        if step.encoded or public:
            return request.computes([*request.body, *request.rest])
        whole = getattr(step.via, "program", "") == "cat" and not request.expanded
        return request.computes(request.body) or (whole and request.computes(request.queries))

    def _of_code(self, process: Process, host: str, uploads: bool) -> list[Item]:
        run, code = self._run, self._context.code(process)
        tool = run.processes.tool(process)
        if tool.startswith("git") or tool in programs.INSTALLERS or tool == "docker":
            return []
        sends = bool(pattern("code", "sends").search(code))
        position: Position = "login" if pattern("code", "logs_in").search(code) else "content"
        names = filter(may_be_secret_name, pattern("code", "variable").findall(code))
        items = [Item(name, "secret", placed(name, host, position)) for name in names]
        items = [item for item in items if item.position != "content" or sends or host in code]
        if sends and pattern("code", "environment").search(code):
            items.append(Item(ENVIRONMENT, "secret"))
        for step, item in self._sources.of(process, inherited=False):
            own = item.file and self._run.made(item.file)
            named = item.file and posixpath.basename(item.name) in code
            if item.kind == "secret" and item.file:
                logs_in = step.via is process and self._logs_in(process, item.name, host)
                items.append(item._replace(position="login" if logs_in else "content"))
            elif own or step.picked or not (sends or uploads):
                continue
            elif named or not item.file or not pattern("files", "code").search(item.name):
                items += [] if item.file and item.file.directory and not named else [item]
        return [item for item in items if item.name != process.operand]

    def _logs_in(self, process: Process, path: str, host: str) -> bool:
        """The program took its key from the file, as a client library does."""
        if self._context.runs_foreign_code(process):
            return False
        if pattern("files", "settings").search(path):
            return self._context.parses_settings(process)
        return fit(_service_of(path), host) == "own"


def _service_of(name: str) -> str:
    """The part of a secret's path that can say whose it is."""
    return "" if pattern("files", "settings").search(name) else "/".join(name.split("/")[-2:])
