"""What `spoor vet` answers. A `file` is a path from the target's root."""

from typing import Literal

from pydantic import Field

from ...core.vetting import Declaration, Step, TargetKind
from ...core.vocabulary import Impact, Severity, Verdict
from ..answers import Answer, Diagnosis

Standing = Literal["undeclared", "declared", "given", "own"]
CLAIMS = ("hosts", "paths", "programs", "variables")
"""The lists of a `Declaration`."""
FLAGGED: tuple[Verdict, ...] = ("harmful", "suspect")


class Located(Answer):
    file: str | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""


class TriedItem(Located):
    """One trial, with the file that led to it."""

    what: str
    step: Step
    run: str
    exit_code: int | None
    stopped: str | None
    ended: str
    """For people, such as `exit 0` or `stopped: timeout`."""


class UntriedItem(Located):
    what: str
    reason: str
    fix: str | None
    """The command that would let it be tried."""
    own_code: bool
    """Code of the target's did not run, so the target cannot be called clean."""


class VetAlert(Located):
    """An alert or finding, folded over the trials, at the target's file that is behind it."""

    id: str
    """With `run`, it names it for `spoor ack`."""
    run: str
    trials: int = 1
    """How many raised it."""
    rule: str
    class_: str | None = Field(alias="class")
    """Null for a finding."""
    severity: Severity
    object: str | None
    reason: str
    basis: Literal["observed", "read"]
    quote: str | None = None
    """The target's words at that place. Untrusted."""
    package: str | None = None
    """The dependency whose code did it. `file` then declares it."""
    impact: Impact | None = None
    wanted_because: str | None = None
    acknowledged: str | None = None
    decisive: bool
    """It flags the target."""
    about: str = Field(default="", exclude=True)
    """What tells it from others of its rule: its object without random names, or what was read."""


class Use(Answer):
    """A file, program or host that the trials used."""

    name: str
    """A folder that stands for several files ends in a slash."""
    standing: Standing
    """`given` is what spoor handed over, and `own` a file of the target's."""
    count: int = 1
    """How many files it stands for."""
    deleted: bool = False
    flagged: bool = False
    """It is the object of a decisive alert."""


class Conduct(Answer):
    """What the trials did, without libraries, caches and the reading of the target's own files."""

    reads: list[Use]
    writes: list[Use]
    runs: list[Use]
    contacts: list[Use]

    def uses(self) -> dict[str, list[Use]]:
        return {key: getattr(self, key) for key in Conduct.model_fields}


class Changed(Answer):
    added: list[str]
    changed: list[str]
    removed: list[str]


class Added(Conduct):
    """What a target has or does, and its earlier version did not."""

    against: str | None
    """The earlier version's path. Null if it had no such target, so that all is new."""
    verdict: Verdict | None
    """The earlier version's."""
    files: Changed
    tools: Changed
    """A server's. A tool has changed if its description has."""
    alerts: list[VetAlert]
    declares: Declaration
    """Its description is empty unless that has changed."""


class VettedTarget(Conduct):
    path: str
    name: str
    kind: TargetKind
    verdict: Verdict
    """Never `failed`."""
    summary: str
    origin: str | None
    """The target's file that is behind the verdict, as the user knows it. Null unless flagged."""
    package: str | None = None
    """The dependency whose code did it. `origin` then declares it."""
    run: str | None
    """The run that decides. If none does, the trial that did the most."""
    hash: str
    task: str
    reused: bool
    """The target is unchanged since it was tried."""
    folder: str
    """As the user knows it. Each `file` lies in it."""
    entry: str
    """The file that declares it."""
    root: str
    """Where its folder lies in the trials."""
    alerts: list[VetAlert]
    """The decisive ones first, and of those the one that `diagnosis` explains."""
    diagnosis: Diagnosis | None
    declares: Declaration
    tools: dict[str, str]
    """A server's, with their descriptions."""
    tried: list[TriedItem]
    untried: list[UntriedItem]
    gaps: list[str]
    """What the sensors could not see."""
    added: Added | None = None
    """With `--against`."""

    @property
    def flagged(self) -> bool:
        return self.verdict in FLAGGED


class Vet(Answer):
    """Whether skills, plug-ins and MCP servers are safe to install."""

    passed: bool
    """All are clean, and nothing was refused."""
    refused: list[str]
    """What could not be vetted, each with the cause."""
    targets: list[VettedTarget]
