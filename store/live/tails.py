"""The newest events of the spool's syscall logs, read in pieces by the ordinary readers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ...core.errors import InputError
from ...ingest.account import Account
from ...ingest.events import Event
from ...ingest.reader import Reader
from ...ingest.registry import reader_for
from ...ingest.source import HEAD_BYTES, MAX_LINE_BYTES, MIB, Source
from ...sensors.live.spool import Spool

PIECE_BYTES = MIB
HELD_LINES = 64
"""An event can span lines, so the newest wait for one more turn, or until this many follow."""


@dataclass(frozen=True, slots=True)
class _Piece(Source):
    text: bytes = b""

    def blocks(self, damage: list[str] | None = None) -> Iterator[bytes]:
        yield self.text


class Tail:
    def __init__(self, spool: Spool, name: str) -> None:
        self._spool, self._name = spool, name
        self._source = Source(spool.folder / name, name)
        self.reader: Reader | None = None
        self._judged_at = self._offset = self._lines_done = 0
        self._plain = False
        self._held: list[bytes] = []
        self._torn = b""

    def identify(self, size: int) -> None:
        if self.reader is None and self._judged_at < min(size, HEAD_BYTES):
            self._judged_at = size
            with suppress(InputError):
                self.reader = reader_for(self._source)
                # Neither compressed nor in UTF-16, which cannot be cut into pieces.
                self._plain = self._source.head()[:8] in self._spool.read(self._name, 0, 16)

    def behind(self, size: int) -> bool:
        return self._is_read and self._offset < size

    @property
    def _is_read(self) -> bool:
        reader = self.reader if self._plain else None
        return reader is not None and not reader.binary and reader.view in ("syscalls", "mixed")

    def events(self, size: int) -> list[Event]:
        if not (self.reader and (self.behind(size) or self._held)):
            return []
        lines = self._held + self._new_lines(size)
        settled = max(len(self._held), len(lines) - HELD_LINES)
        piece = _Piece(self._source.path, self._name, text=b"\n".join([*lines, b""]))
        events: list[Event] = []
        with suppress(InputError):  # The next load reports it.
            read = self.reader.read(piece, Account(self._name, self.reader.format))
            events = [event for event in read if event.line <= settled] if settled else []
        for event in events:
            event.line += self._lines_done
        self._held, self._lines_done = lines[settled:], self._lines_done + settled
        return events

    def _new_lines(self, size: int) -> list[bytes]:
        data = self._spool.read(self._name, self._offset, min(size, self._offset + PIECE_BYTES))
        self._offset += len(data)
        *lines, torn = (self._torn + data).split(b"\n")
        self._torn = torn[:MAX_LINE_BYTES]
        return lines
