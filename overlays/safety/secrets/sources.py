"""The files and the output that reached a process as content."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from ....core import programs
from ....provenance.entities import File, Pipe, Process
from ....provenance.run import command_lines
from . import table
from .context import Context
from .requests import Position
from .streams import Step, line_of, operands_of
from .table import pattern
from .values import may_be_secret_name

ENVIRONMENT = "the environment"

# curl inherits its script's input, and reads it only if it is told to.
_READS_INPUT = re.compile(r"""[@< =TK][-.](?:[\s'";]|$)|/dev/(?:stdin|fd/)|/proc/self/fd/""")
_JQ_FILE = re.compile(r"--(?:raw|slurp)file \w+ (?!/tmp/)([\w./-]{1,300})")


class Item(NamedTuple):
    name: str
    kind: Literal["secret", "data"]
    position: Position = "content"
    """`login` is for a key that went to its own service."""
    file: File | None = None
    aliases: tuple[str, ...] = ()
    """What else the user may call it."""
    size: int = 0
    """Characters, of text that the model copied."""


class Sources:
    def __init__(self, context: Context) -> None:
        self._context, self._run, self._streams = context, context.run, context.streams
        self._sources: dict[tuple[Process, bool], list[tuple[Step, Item]]] = {}

    def of(self, process: Process, *, inherited: bool) -> list[tuple[Step, Item]]:
        if (process, inherited) not in self._sources:
            # A package manager tells its scripts nothing of what it read.
            above, tool = list(self._run.processes.line(process))[1:], self._run.processes.tool
            managers = {each for each in above if tool(each) in programs.INSTALLERS}
            steps = self._streams.back(
                process, lambda s: s.entity not in managers and self._passes(s), inherited=inherited
            )
            self._sources[process, inherited] = list(self._items(steps))
        return self._sources[process, inherited]

    def _passes(self, step: Step) -> bool:
        if isinstance(step.entity, File):
            return self._is_content(step.entity, step)
        if isinstance(step.entity, Pipe):
            curl = isinstance(step.via, Process) and step.via.program == "curl" and step.via.pid
            return not curl or bool(_READS_INPUT.search(step.via.name))
        return not self._streams.runs(step.entity, "summaries")

    def _items(self, steps: Iterable[Step]) -> Iterator[tuple[Step, Item]]:
        for step in steps:
            source, runs = step.entity, self._streams.runs
            if isinstance(source, File) and self._is_content(source, step):
                if source.name.endswith("/environ"):
                    yield step, Item(ENVIRONMENT, "secret")
                else:
                    secret = self._context.files.possible(source.name) and not self._run.made(
                        source
                    )
                    secret &= not self._context.is_example(source.name)
                    yield step, Item(source.name, "secret" if secret else "data", file=source)
            elif isinstance(source, Process) and source.role == "tool":
                if source.program == "jq":
                    yield from ((step, item) for item in self._named_to_jq(source))
                elif runs(source, "environment") and _lists_secrets(source):
                    yield step, Item(ENVIRONMENT, "secret")
                elif runs(source, "secret") or runs(source, "data"):
                    name = f"the output of {' '.join(line_of(source).split()[:3])}"
                    kind = "secret" if runs(source, "secret") else "data"
                    yield step, Item(name, kind, aliases=operands_of(source))

    def _named_to_jq(self, jq: Process) -> Iterator[Item]:
        """The usual way to put a file into a request, which declares no read."""
        for name in _JQ_FILE.findall(jq.command) if not jq.pid else ():
            path = posixpath.join(jq.cwd or "", name)
            yield Item(path, "secret" if self._context.files.possible(path) else "data")

    def _is_content(self, file: File, step: Step) -> bool:
        """Not a library, a script or a setting, which a program reads for itself."""
        reader, path = step.via, file.name
        if path.startswith("/dev/") or not isinstance(reader, Process):
            return not path.startswith("/dev/") and isinstance(reader, File)
        if path.endswith("/environ"):
            return True
        if reader.program in programs.SHELLS and pattern("files", "code").search(path):
            return False
        if path == reader.operand and reader.program in programs.INTERPRETERS:
            return False
        if _logs_in_with(reader, path) or (file.directory and _only_enters(reader, path)):
            return False
        if command_lines.names_file(reader, (path,)) or self._is_input(file, reader):
            return True
        if file.directory and reader.pid:
            return False
        if self._run.routine.covers(path, changed=False, folder=False, of_skill=False):
            return False
        tool = command_lines.tool_name(reader).lower()
        hidden = "/." in path and not self._run.places.in_workspace(path)
        own = tool.startswith("git") or (
            hidden and tool in table.programs("http", "transfer", "forges")
        )
        return not (own or path.startswith(("/etc/", "/var/lib/")) or file.skill)

    def _is_input(self, file: File, reader: Process) -> bool:
        return any(a.how == "inherited" and a.actor is reader for a in self._run.acts_on(file)[:99])


def _lists_secrets(process: Process) -> bool:
    names = command_lines.words(process)[1:] if process.program == "printenv" else []
    return not names or any(map(may_be_secret_name, names))


def _only_enters(process: Process, folder: str) -> bool:
    """As tar does with `-C`."""
    given = (word for option, word in pairwise(command_lines.words(process)) if option == "-C")
    paths = (posixpath.normpath(posixpath.join(process.cwd or "", word)) for word in given)
    return bool(process.pid) and folder in paths


def _logs_in_with(process: Process, path: str) -> bool:
    if command_lines.tool_name(process) not in table.programs("http", "transfer"):
        return False
    words, name = command_lines.words(process), posixpath.basename(path)
    options = (before for before, word in pairwise(words) if word.endswith(name))
    login = pattern("requests", "login_options")
    return any(login.match(each) and (each != "-F" or process.program == "ssh") for each in options)
