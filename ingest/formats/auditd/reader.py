"""The Linux audit log: raw, enriched, or as ausearch prints it."""

from collections.abc import Iterator

from ...account import Account
from ...events import Event
from ...reader import Reader
from ...source import Source
from .log import DECORATION, RECORD, assemble
from .translate import translate

_LINES_TO_JUDGE = 50


def _claims(head: bytes) -> bool:
    """A text that merely quotes a record is no audit log."""
    lines = [line for line in head.split(b"\n") if line.strip() and not DECORATION.match(line)]
    records = [bool(RECORD.match(line)) for line in lines[:_LINES_TO_JUDGE]]
    return any(records) and (records[0] or 2 * sum(records) >= len(records))


def _read(source: Source, account: Account) -> Iterator[Event]:
    return translate(assemble(source, account))


READER = Reader("auditd", "syscalls", _claims, _read)
