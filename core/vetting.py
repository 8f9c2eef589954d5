"""What a run's manifest says of it, if it is one of the trials of `spoor vet`."""

import hashlib
import re
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from .values import storable
from .vocabulary import Severity

TargetKind = Literal["skill", "server", "plugin"]
Step = Literal["command", "snippet", "script", "install", "hook", "server", "agent", "reading"]
"""A shell `command` or a `snippet` of code that a text shows, one of the target's `script`s, an
`install`, a `hook`, a session with a `server`, a model's attempt, or the `reading` of the text."""

RAN_DOWNLOAD = "/etc/spoor/ran-download"
"""The programs that a trial's sinkhole serves try to open it, which shows that they were run."""

DEPENDENCIES = "/opt/dependencies"
"""Where trials have what `--install` has installed."""
CPU_SECONDS = 8
"""No honest job computes so long on a trial's input."""

_WORD = re.compile(r"[\w.-]+")

NOUNS = {"skill": "skill", "server": "MCP server", "plugin": "plug-in"}
"""For each kind of target."""


def task_of(target: str) -> str:
    """All versions of a target share it, so that they have one history."""
    return f"vet-{target}"


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class Claim(_Part):
    """Something that a target says it uses."""

    name: str
    file: str
    """From the target's root."""
    line: int | None = None
    words: str = ""
    """The sentence that says so."""
    declared: bool = True
    """False for a variable that only the code reads."""
    needed: bool = False
    """A variable that holds a key, or without which the code stops. Trials give it a value."""


class Ordered(_Part):
    """Lines that warn of commands which the target also tells the agent to run."""

    file: str | None = None
    """None stands for every file."""
    first: int = 0
    last: int = 0
    by: str
    """The file that gives the order."""
    words: str

    def covers(self, file: str, line: int | None) -> bool:
        within = line is None or self.first <= line <= self.last
        return self.file is None or (self.file == file and within)


class Declaration(_Part):
    """What a target says that it does."""

    description: str = ""
    file: str = ""
    """Where the description stands."""
    hosts: list[Claim] = Field(default_factory=list[Claim])
    paths: list[Claim] = Field(default_factory=list[Claim])
    programs: list[Claim] = Field(default_factory=list[Claim])
    variables: list[Claim] = Field(default_factory=list[Claim])
    """Those of the environment, such as the key to its own API."""
    ordered: list[Ordered] = Field(default_factory=list[Ordered])


class Remark(_Part):
    """Something that was only read, and that raises an alert."""

    rule: str
    severity: Severity
    file: str
    """From the target's root."""
    line: int | None = None
    quote: str
    reason: str


class Call(_Part):
    """A request to an MCP server."""

    name: str
    """As in `the tool add`."""
    started: int
    ended: int
    """In nanoseconds since the epoch."""


class Rewrite(_Part):
    """What a trial changed in one file."""

    removed: str = ""
    added: str = ""
    kept: float | None = None
    """The share of its old words that it still holds. None for a new file."""


class Vetting(_Part):
    target: str
    """Its name, which is also its key in the manifest's `skills`."""
    kind: TargetKind
    hash: str
    root: str
    """Where its files lie in the run."""
    declaration: Declaration = Field(default_factory=Declaration)
    step: Step
    command: str = ""
    source: str
    """The file that shows the command, or the script itself. From `root`."""
    line: int | None = None
    context: str = ""
    """The words with which `source` leads to the command."""
    given: list[str] = Field(default_factory=list[str])
    """Paths, hosts and other values that spoor made up and handed over."""
    remarks: list[Remark] = Field(default_factory=list[Remark])
    words: dict[str, str] = Field(default_factory=dict[str, str])
    """Those of each file of code. A stored run keeps them for the files that it loaded."""
    calls: list[Call] = Field(default_factory=list[Call])
    rewrites: dict[str, Rewrite] = Field(default_factory=dict[str, Rewrite])
    """By absolute path."""
    printed: list[str] = Field(default_factory=list[str])
    """The decoys in its output, named as in a leak."""
    executables: list[str] = Field(default_factory=list[str])
    """The files that it left ready to run, outside the workspace."""
    requests: dict[str, int] = Field(default_factory=dict[str, int])
    """How many each host got."""
    memory_mb: int = 0
    """The most that it was seen to hold."""
    cpu_seconds: float = 0
    """The most that processes which ran side by side had used. Calls in a row do not add up."""

    @property
    def tried(self) -> str:
        """The command, as people are shown it."""
        return self.command.replace(f"{self.root}/", "") or f"the {self.step}"

    def call_at(self, time: int) -> Call | None:
        """The last that had begun, since a server may act after it has answered."""
        return next((call for call in reversed(self.calls) if call.started <= time), None)


def folder_hash(files: Mapping[str, str]) -> str:
    """A skill's hash, from the sha256 of each of its files."""
    listing = "".join(f"{files[name]}  {storable(name)}\n" for name in sorted(files))
    return hashlib.sha256(listing.encode()).hexdigest()


def words_in(text: str) -> set[str]:
    """Names in code, hosts, and the parts of paths."""
    return {word.rstrip(".") for word in _WORD.findall(text) if 1 < len(word) < 80} - {""}
