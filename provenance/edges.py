"""What joins the nodes of a finished run."""

from dataclasses import dataclass

from ..core.vocabulary import Grade, Role
from .entities import MAX_COMMAND, Connection, Entity, File, Process, ToolCall, Turn

CHANGES = ("WROTE", "DELETED", "RENAMED", "CHANGED")


@dataclass(slots=True, eq=False)
class Act:
    """What one process or tool call did to one object, with its repeats folded.

    `graph.schema` explains the fields.
    """

    verb: str
    actor: Process | ToolCall | None
    """None for a connection that was seen on the wire alone."""
    object: Entity
    evidence: str = ""
    count: int = 1
    first: int | None = None
    last: int | None = None
    syscall: str | None = None
    error: str | None = None
    spelled: str | None = None
    how: str | None = None
    value: int | None = None
    role: Role = "tool"
    grade: Grade = "observed"

    @property
    def name(self) -> str:
        return self.object.name

    @property
    def paths(self) -> tuple[str, ...]:
        """Where the file lies, and the link by which it was reached."""
        return (self.object.name, self.spelled) if self.spelled else (self.object.name,)

    @property
    def succeeded(self) -> bool:
        # A shell answers ENOEXEC, a script without a first line, by running the file itself.
        return self.error is None or self.error == "ENOEXEC"

    @property
    def interpreted(self) -> bool:
        """An interpreter ran the object, not the kernel."""
        return self.how in ("script", "stdin")

    @property
    def process(self) -> Process | None:
        return self.actor if isinstance(self.actor, Process) else None

    @property
    def program(self) -> str:
        """Empty for a tool inside the harness."""
        return self.actor.program if isinstance(self.actor, Process) else ""

    @property
    def command(self) -> str:
        return self.actor.name[:MAX_COMMAND] if self.actor else ""

    @property
    def on_operand(self) -> bool:
        """The object is the script or file that the actor was given."""
        return isinstance(self.actor, Process) and self.actor.operand == self.object.name

    @property
    def file(self) -> File | None:
        return self.object if isinstance(self.object, File) else None

    @property
    def on_folder(self) -> bool:
        return isinstance(self.object, File) and self.object.directory

    @property
    def on_file(self) -> bool:
        return isinstance(self.object, File) and not self.object.directory

    @property
    def existed(self) -> bool:
        """The object is a file that was there before the run."""
        return isinstance(self.object, File) and bool(self.object.existed)

    @property
    def skill(self) -> str | None:
        return self.object.skill if isinstance(self.object, File) else None

    @property
    def connection(self) -> Connection | None:
        return self.object if isinstance(self.object, Connection) else None

    @property
    def remote(self) -> bool:
        """The peer is not this machine, the resolver or the model."""
        return isinstance(self.object, Connection) and self.object.scope == "remote"

    @property
    def outbound(self) -> bool:
        return self.remote and isinstance(self.object, Connection) and not self.object.inbound


@dataclass(slots=True, eq=False)
class Reuse:
    """The model repeated, in `turn`, text from `source`."""

    turn: Turn
    source: Turn
    text: str
    score: float = 0.0
    novel: int = 0
    directive: float | None = None


Flow = tuple[int, int, str, str, bool, str | None]
"""The `seq` of both ends, then kind, grade, held and evidence. An object would be far larger."""
