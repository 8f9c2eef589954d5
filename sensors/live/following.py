"""Copies a log into the spool as it grows and rotates.

The copy's own length is the position in the log, and a file is known by its content, never by its
inode. So there is no offset that a crash could leave behind or ahead of the data. A file's hole is
left out, since one hole looks like another.
"""

import os
import stat
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from ...core.compression import BLOCK_BYTES
from ...ingest.registry import reader_for
from ...ingest.source import Source
from .rotation import content, hole, rotated
from .spool import Spool

COMPARED_BYTES = 4096


class Part(BaseModel):
    """Where in the spool one file of a rotating log lies."""

    name: str
    start: int
    end: int | None = None
    """None for the last, which reaches to the end of the copy."""


class Trail(BaseModel):
    """What must be remembered of a log."""

    parts: list[Part]
    since: int
    """Rotated files that were last changed at this time or before are not of this run."""


class Follower:
    def __init__(self, path: Path, trail: Trail, spool: Spool, save: Callable[[], None]) -> None:
        self._path, self._trail, self._spool, self._save = path, trail, spool, save
        self._seen: tuple[int, int, int] | None = None
        self._rotating = False
        self._found_rest = False
        self._held: IO[bytes] | None = None
        self._skip_copied_holes()
        self._undo_empty_part()

    def let_go(self) -> None:
        """Until this is called, the log stays open and can be read wherever it is moved."""
        if self._held:
            self._held.close()
            self._held = None

    def poll(self) -> None:
        """Copies what is new. Raises SpoolFull or OSError, and then loses nothing by it."""
        try:
            status = self._path.stat()
        except FileNotFoundError:
            status = None
        mark = status and (status.st_ino, status.st_size, status.st_mtime_ns)
        if mark and mark == self._seen and not self._rotating:
            return
        if status and stat.S_ISREG(status.st_mode) and status.st_size:
            self._read_log()
        else:
            # The writer may not yet have let go of the file that was renamed.
            self._rotating = True
            self._catch_up()
        self._seen = mark

    def _read_log(self) -> None:
        with ExitStack() as unless_held:
            file = unless_held.enter_context(self._path.open("rb", buffering=0))
            descriptor = file.fileno()
            if not (self._length and self._copy_on(descriptor)):
                self._catch_up()
                if not self._copy_on(descriptor):
                    if not (head := os.pread(descriptor, COMPARED_BYTES, hole(descriptor))):
                        return
                    self._begin(head)
                    self._copy_on(descriptor)
            self.let_go()
            self._held = file
            unless_held.pop_all()
        self._rotating = self._found_rest = False

    @property
    def _part(self) -> Part:
        return self._trail.parts[-1]

    @property
    def _length(self) -> int:
        return self._spool.size_of(self._part.name) - self._part.start

    def _copy_on(self, descriptor: int) -> bool:
        """False if the file is not, or no longer, the one that the last part was copied from."""
        start = hole(descriptor)
        if not self._begins_like(self._part, os.pread(descriptor, COMPARED_BYTES, start)):
            return False
        size = os.fstat(descriptor).st_size - start
        while True:
            # One read takes in the end of what is copied, so no truncation can slip between.
            end = self._spool.size_of(self._part.name)
            known = self._spool.read(self._part.name, end - min(self._length, COMPARED_BYTES), end)
            data = os.pread(descriptor, len(known) + BLOCK_BYTES, start + self._length - len(known))
            if not data.startswith(known):
                return False
            if len(data) > len(known):
                self._spool.append(self._part.name, data[len(known) :])
            if len(data) == len(known) or self._length >= size:
                return True

    def _begins_like(self, part: Part, head: bytes) -> bool:
        end = self._spool.size_of(part.name) if part.end is None else part.end
        start = self._spool.read(part.name, part.start, min(end, part.start + COMPARED_BYTES))
        return head.startswith(start)

    def _catch_up(self) -> None:
        """Takes the rest of the last part from where rotation put it, and every file after it."""
        if self._held and self._length and self._copy_on(self._held.fileno()):
            self._found_rest = True
        recent = [path for time, path in rotated(self._path) if time > self._trail.since]
        heads = {path: next(content(path), b"")[:COMPARED_BYTES] for path in recent}
        for path, head in sorted(heads.items(), key=lambda pair: not self._is_current(pair[1])):
            if self._is_current(head):
                self._found_rest = True
            elif not head or self._is_known(head):
                continue
            else:
                self._begin(head)
                self._found_rest = True
            for block in content(path, self._length):
                self._spool.append(self._part.name, block)

    def _is_current(self, head: bytes) -> bool:
        return self._length > 0 and self._begins_like(self._part, head)

    def _is_known(self, head: bytes) -> bool:
        """Also true of a copy that is still being made."""
        copied = self._trail.parts if self._length else self._trail.parts[:-1]
        return any(
            self._begins_like(part, head)
            or self._spool.read(part.name, part.start, part.start + len(head)) == head
            for part in copied
        )

    def _begin(self, head: bytes) -> None:
        """Starts a part. Text goes on in the same copy, so that it reads as if never rotated."""
        last, spool = self._part, self._spool
        if self._length and self._is_transcript() and not rotated(self._path):
            # Some harnesses write their whole transcript anew after each step.
            self._trail.parts = [Part(name=last.name, start=0)]
            self._save()
            spool.cut(last.name, 0)
        elif self._length:
            if not self._found_rest:
                spool.count_loss(f"{last.name} was replaced, and its last lines may be missing")
            spool.sync(last.name)
            end = last.end = spool.size_of(last.name)
            first = self._trail.parts[0].name
            apart = Part(name=f"{first}.{len(self._trail.parts)}", start=0)
            self._trail.parts.append(apart if b"\0" in head else Part(name=last.name, start=end))
            self._save()
        try:
            spool.append(self._part.name, head)
        finally:
            self._undo_empty_part()

    def _is_transcript(self) -> bool:
        reader = reader_for(Source(self._spool.folder / self._part.name, self._part.name))
        return reader is not None and reader.view == "transcript" and not self._part.start

    def _skip_copied_holes(self) -> None:
        """A spool that was made from a run's evidence has the log as it was loaded."""
        for part in self._trail.parts:
            if not part.start and self._spool.size_of(part.name):
                with (self._spool.folder / part.name).open("rb") as copy:
                    part.start = hole(copy.fileno())

    def _undo_empty_part(self) -> None:
        """Any file would pass for the one that an empty part came from."""
        while len(self._trail.parts) > 1 and self._length <= 0:
            self._trail.parts.pop()
            self._part.end = None
