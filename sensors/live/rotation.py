"""The files that a log leaves behind when it is rotated."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...core.compression import BLOCK_BYTES, decompressed, without_suffixes
from ...ingest.source import past_the_hole

MIN_HOLE = 8
"""Fewer NULs than a line has bytes may be the start of a binary format."""

# audit.log.1, audit.log-20260105, conn.2026-01-05-10-00-00.log, events-2026-01-05T10-00-00.000.log
_APPENDED = re.compile(r"(.+?)(?:[.-]\d[\d_:T-]*|\.old)")
_INSERTED = re.compile(r"(.+?)[._-]\d{4}-?\d\d-?\d\d[\d_:T.-]*(\.[a-z]+)")


def former_name(name: str) -> str | None:
    """What the file was called while it was written, if its name is one that rotation gives."""
    plain = without_suffixes(name)
    found = _INSERTED.fullmatch(plain) or _APPENDED.fullmatch(plain)
    return "".join(found.groups()) if found else None


def rotated(log: Path) -> list[tuple[int, Path]]:
    """The log's former files with their times of change, oldest first."""
    paths = [path for path in log.parent.glob("*") if former_name(path.name) == log.name]
    dated = [(path.stat().st_mtime_ns, path) for path in paths if os.path.isfile(path)]
    return sorted(dated, key=lambda pair: (pair[0], -_number(pair[1]), pair[1].name))


def _number(path: Path) -> int:
    """Where files are numbered, the highest is the oldest."""
    suffix = without_suffixes(path.name).rpartition(".")[2]
    return int(suffix) if suffix.isdecimal() and len(suffix) < 6 else 0


def hole(descriptor: int) -> int:
    """How many NULs open a log that was truncated under a writer that kept its offset."""
    if os.pread(descriptor, MIN_HOLE, 0) != bytes(MIN_HOLE):
        return 0
    offset = 0
    with suppress(OSError):  # No data follows, or the file system does not tell.
        offset = os.lseek(descriptor, 0, os.SEEK_DATA)
    while (block := os.pread(descriptor, BLOCK_BYTES, offset)) and not block.lstrip(b"\0"):
        offset += len(block)
    return offset + len(block) - len(block.lstrip(b"\0"))


def content(path: Path, start: int = 0) -> Iterator[bytes]:
    """From `start` on, counted from the end of its hole, and decompressed."""
    with path.open("rb") as file:
        blocks = decompressed(iter(lambda: file.read(BLOCK_BYTES), b""), [])
        for block in past_the_hole(blocks, MIN_HOLE):
            if start < len(block):
                yield block[start:]
            start = max(start - len(block), 0)
