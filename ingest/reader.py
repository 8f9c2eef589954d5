"""What a reader is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .account import Account
from .events import Event
from .source import Source


class Lineage(NamedTuple):
    """Which other transcripts belong to the same session as this one."""

    session: str | None
    keys: frozenset[str]
    """Transcripts that share a key are one run."""
    inherited: bool = False
    """This is a sub-agent, a continuation or a second view, so another file names the run."""


@dataclass(frozen=True, slots=True)
class Reader:
    """Recognises one format by its content, and streams it as canonical events."""

    format: str
    view: Literal["syscalls", "network", "transcript", "mixed"]
    claims: Callable[[bytes], bool]
    """Given `Source.head()`, says whether the file is of this format."""
    read: Callable[[Source, Account], Iterator[Event]]
    """Yields events in the order in which they happened, and accounts for every line."""
    conversations: Callable[[Source], int] | None = None
    """Counts them, for a format in which one file can hold several. Each becomes a run."""
    lineage: Callable[[Source], Lineage] | None = None
    binary: bool = field(default=False, kw_only=True)
    """Its events' `line` counts records, which cannot be quoted. Of a plugin, spoor sets it."""
