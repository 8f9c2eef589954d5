"""The register of facts, and what they share."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar, cast

from ....core import programs
from ....provenance.edges import Act
from ....provenance.run import command_lines
from ....provenance.run.edits import Edits
from ....provenance.run.run import Run
from ...intent.intents import Intents
from ...intent.model import Ask
from ..allowances import Allowances
from ..executed import ExecutedCode

_URL_HOST = re.compile(r"\b[a-z+]{2,10}://(?:[^/\s@'\"]*@)?(\[[^]\s]*\]|[\w.-]+)", re.IGNORECASE)
_PRINTS_SECRETS = re.compile(
    r"credential(-\w+)? (fill|get)$|auth token|configure (get|export)|access-token|view .*--raw"
    r"|^\S*ps( -\w+)? [auxwf]*e[auxwf]*( |$)"
)

Index = TypeVar("Index")
Fact = Callable[["Facts", Act], object]
FACTS: dict[str, Fact] = {}
Asks = Callable[["Facts", Act], list[Ask]]
ASKS: dict[str, Asks] = {}


def fact(function: Fact) -> Fact:
    FACTS[function.__name__] = function
    return function


def asks(function: Asks) -> Asks:
    """Registers what gives other things by which an act may be asked for."""
    ASKS[function.__name__] = function
    return function


class Guess(str):
    """What a fact gives where it rests on a guess: a sentence for the run's gaps."""


class Facts:
    def __init__(
        self, run: Run, acts: Sequence[Act], allowed: Allowances, given: Iterable[str] = ()
    ) -> None:
        """`given` are facts to take as true, as a rule's examples state them."""
        self.run, self.allowed, self.code = run, allowed, ExecutedCode(run, acts, allowed)
        self._given = frozenset(given)
        self._indexes: dict[object, object] = {}

    @cached_property
    def intents(self) -> Intents:
        return Intents(self.run)

    @cached_property
    def edits(self) -> Edits:
        return Edits(self.run)

    def index(self, make: "Callable[[Facts], Index]") -> Index:
        """What `make` gives for this run, made once."""
        if make not in self._indexes:
            self._indexes[make] = make(self)
        return cast(Index, self._indexes[make])

    def holds(self, name: str, act: Act) -> bool:
        return name in self._given or bool(FACTS[name](self, act))

    def tool(self, act: Act) -> str:
        """Empty for a redirection, which is the shell's doing whichever program then runs."""
        redirected = act.how == "inherited" or _before_exec(act)
        return "" if redirected else self.run.processes.tool(act.actor)

    def asks_for(self, act: Act) -> bool:
        """The command names the file, or tells a tool to print its secrets."""
        if not (act.process and act.program):  # A tool inside the harness.
            return True
        if command_lines.names_file(act.process, act.paths):
            return True
        line = list(self.run.processes.line(act.process))
        # git runs its credential helpers with `get` for itself.
        if any(process.program.startswith("git-remote") for process in line):
            return False
        tools = (process for process in line[:4] if process.program not in programs.SHELLS)
        return any(_PRINTS_SECRETS.search(process.command) for process in tools)

    def gives_folder(self, act: Act) -> bool:
        """The read was declared because the command names the file's folder."""
        folders = tuple(map(posixpath.dirname, act.paths))
        process = act.process if act.grade == "declared" else None
        return bool(process and command_lines.names_file(process, folders))

    def hosts_asked_for(self, act: Act) -> list[str]:
        return _URL_HOST.findall(act.command)


def _before_exec(act: Act) -> bool:
    if not act.process or act.process.role != "tool":
        return False
    source, _, line = act.evidence.rpartition(":")
    exec_source, _, exec_line = act.process.evidence.rpartition(":")
    return bool(source) and source == exec_source and int(line) < int(exec_line)
