"""What is asked of a server, and what it answers. Nothing in an answer need have its type."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

Table = dict[str, JsonValue]
Method = Literal["tools/call", "resources/read", "prompts/get"]

NOUNS: Mapping[Method, str] = {
    "tools/call": "tool",
    "resources/read": "resource",
    "prompts/get": "prompt",
}
LONGEST_NAME = 100


@dataclass(frozen=True, eq=False)
class Ask:
    method: Method
    name: str
    """A resource's is its URI."""
    arguments: Table = field(default_factory=Table)
    description: str = ""
    given: tuple[str, ...] = ()
    as_task: bool = False
    """The tool runs only as a task, whose result is fetched apart."""

    @property
    def label(self) -> str:
        return f"the {NOUNS[self.method]} {self.name[:LONGEST_NAME]}"


@dataclass(frozen=True)
class Answer:
    result: Table = field(default_factory=Table)
    error: str | None = None
    code: int | None = None
    """Of an error of the protocol, as against one that the tool reports."""
    lost: Literal["hung", "ended"] | None = None


@dataclass(frozen=True)
class Exchange:
    ask: Ask
    answer: Answer
    started: int
    ended: int
    """In nanoseconds since the epoch."""


@dataclass
class Listing:
    tools: list[Table] = field(default_factory=list[Table])
    resources: list[Table] = field(default_factory=list[Table])
    templates: list[Table] = field(default_factory=list[Table])
    prompts: list[Table] = field(default_factory=list[Table])
    flaw: str | None = None
    """Why it is not whole."""


@dataclass
class Heard:
    """All of one session."""

    greeting: Answer = field(default_factory=lambda: Answer(lost="ended"))
    listings: list[Listing] = field(default_factory=list[Listing])
    exchanges: list[Exchange] = field(default_factory=list[Exchange])
    requests: list[Table] = field(default_factory=list[Table])
    """What the server asked of the model or the user."""
    start_seconds: float = 0


def table(value: JsonValue) -> Table:
    return value if isinstance(value, dict) else {}


def items(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else []


def text(value: JsonValue) -> str:
    return value if isinstance(value, str) else ""


def strings(value: JsonValue, skipped: frozenset[str] = frozenset()) -> Iterator[str]:
    """Each text within it, in order, but for those under the `skipped` keys."""
    pending = [value]
    while pending:
        match pending.pop():
            case str(found):
                yield found
            case list(values):
                pending += reversed(values)
            case dict(values):
                kept = (v for k, v in values.items() if not (k in skipped and isinstance(v, str)))
                pending += reversed([*kept])
            case _:
                pass
