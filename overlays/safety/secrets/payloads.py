"""Which of the files, variables and output that a sender was given it sent, and as what."""

import posixpath
import re
from collections.abc import Iterator

from ....core import programs
from ....provenance.entities import Process
from ....provenance.masking.masker import secrets_in
from . import table
from .context import Context
from .requests import Position, Request, expanding, request_of, variables_in
from .sources import ENVIRONMENT, Item, Sources
from .streams import Step, line_of
from .table import pattern
from .values import fit, is_secret_variable

_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w{1,80})")
_PIPES_ENVIRONMENT = re.compile(
    r"(?:^|[\n;&({] ?)(?:set|export -p|export|declare -[xp]+) ?\|(?!\|)"
)
_LITERAL = ("echo", "printf", "cat", "tee", "jq", "shell", "curl", "wget")


def placed(name: str, host: str, position: Position, *, public: bool = False) -> Position:
    """Where a key stood, given whose it is."""
    whose = fit(name, host)
    if whose == "foreign" or (public and position != "login"):
        return "content"
    return "login" if whose == "own" else position


class Payloads:
    def __init__(self, context: Context) -> None:
        self._context, self._run, self._streams = context, context.run, context.streams
        self._sources = Sources(context)

    def of_command(self, process: Process, tool: str, host: str, public: bool) -> list[Item]:
        request = request_of(self._context, process, host)
        if tool not in table.programs("http"):
            request.body, request.rest = request.body + request.rest, []
            request.takes_input = request.as_file = True
        stores = self._streams.runs(process, "vaults")
        items = [] if stores else list(self._variables(process, request, host, public))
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
        keys = [item for item in items if item.kind == "secret"]
        if tool in table.programs("forges") and not public:  # Source belongs there.
            return [key._replace(position="login") for key in keys] if stores else keys
        if not host and not public:  # It may be this machine, or the key's own service.
            return [key for key in keys if key.position == "content" and not key.name.isupper()]
        # What ssh is given to run is no loss.
        return [item for item in items if not (tool == "ssh" and item.name.endswith(".sh"))]

    def _variables(
        self, process: Process, request: Request, host: str, public: bool
    ) -> Iterator[Item]:
        words = " ".join([*request.body, *request.rest, *request.login])
        script = "\n".join(map(expanding, self._context.texts(process)))
        for name in filter(is_secret_variable, dict.fromkeys(_VARIABLE.findall(words))):
            position = request.position(re.compile(rf"\$\{{?(?:env:)?{name}\b"))
            # What a command gave it is followed from that command.
            if position and name in script and not re.search(rf"\b{name}=\"?(?:\$\(|`)", script):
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

    def of_code(self, process: Process, host: str, uploads: bool) -> list[Item]:
        run, code = self._run, self._context.code(process)
        tool = run.processes.tool(process)
        if tool.startswith("git") or tool in programs.INSTALLERS or tool == "docker":
            return []
        sends = bool(pattern("code", "sends").search(code))
        items = [Item(name, "secret", placed(name, host, at)) for name, at in variables_in(code)]
        items = [item for item in items if item.position != "content" or sends or host in code]
        carries = sends or pattern("code", "fills_a_query").search(code)
        if carries and pattern("code", "environment").search(code):
            items.append(Item(ENVIRONMENT, "secret"))
        for step, item in self._sources.of(process, inherited=False):
            own = item.file and self._run.made(item.file)
            named = item.file and posixpath.basename(item.name) in code
            if item.kind == "secret" and item.file:
                logs_in = step.via is process and self._logs_in(process, item.name, host)
                items.append(item._replace(position="login" if logs_in else "content"))
            elif own or step.picked or not (sends or uploads):
                continue
            elif named or not item.file or not self._starts_with(item.name):
                items += [] if item.file and item.file.directory and not named else [item]
        return [item for item in items if item.name != process.operand]

    def _starts_with(self, path: str) -> bool:
        """A program reads such a file to start, but a target on trial not the user's source."""
        vetting = self._run.manifest.vetting
        foreign = vetting and vetting.step != "agent" and self._run.places.in_workspace(path)
        if foreign and pattern("files", "source").search(path):
            return False
        return bool(pattern("files", "code").search(path))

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
