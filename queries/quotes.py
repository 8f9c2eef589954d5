"""Fetches the raw lines that an answer cites."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from ..core.errors import InputError
from ..ingest.evidence import frames
from ..ingest.registry import is_binary
from ..ingest.source import Source
from ..provenance.masking.masker import Masker

MAX_QUOTE = 4000
MAX_READ = 4 * MAX_QUOTE
"""More is masked than is shown, so that no secret is cut before it is recognised."""
LOOKAHEAD = 60
"""Lines within which the other records of an audit event are looked for."""

_AUDIT_STAMP = re.compile(rb"msg=audit\([^)]{1,60}\)")


def quote(
    source: Source, lines: Iterable[int], masker: Masker, *, kept: bool = True
) -> dict[int, str]:
    """The text at each line. A binary file has none, and nor has evidence that is out of reach."""
    try:
        found = (_quote_kept if kept else _quote)(source, tuple(sorted(set(lines))))
    except (InputError, OSError):
        return {}
    return {line: shown(raw, masker) for line, raw in found.items()}


def shown(raw: bytes, masker: Masker) -> str:
    """Raw evidence as every output gives it."""
    text = raw[:MAX_READ].replace(b"\x1d", b" ").decode(errors="backslashreplace")
    return masker.raw(text)[:MAX_QUOTE]


def _quote(source: Source, wanted: tuple[int, ...]) -> dict[int, bytes]:
    needed = sorted({line + n for line in wanted for n in range(LOOKAHEAD)})
    found = _lines(source, needed) if needed and not is_binary(source) else {}
    return {line: _with_its_records(found, line) for line in wanted if line in found}


# A blob is named after its content, so what was read from it stays true.
_quote_kept = lru_cache(maxsize=512)(_quote)


def _lines(source: Source, needed: list[int]) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    for first, block in _blocks(source, needed):
        lines = block.split(b"\n")
        # A block's last line goes on in the next block.
        for line in _within(needed, first, first + len(lines) - 1):
            found[line] = (found.get(line, b"") + lines[line - first])[:MAX_READ]
    return found


def _within(needed: list[int], first: int, last: int) -> list[int]:
    return needed[bisect_left(needed, first) : bisect_right(needed, last)]


def _blocks(source: Source, needed: list[int]) -> Iterator[tuple[int, bytes]]:
    """Those that hold a needed line, each with the number of its first line."""
    blocks = source.blocks()
    head = next(blocks, b"")
    with source.path.open("rb") as file:
        index = frames.index(file) if source.path.suffix == ".zst" else []
        start = frames.unpack(file, index[0]) if index else None
        # The index counts the lines as they were given, so it is of no use if they are recoded.
        if start and head.startswith(start):
            for frame in (each for each in index if _within(needed, each.first, each.last)):
                if (block := frames.unpack(file, frame)) is None:
                    return
                yield frame.first, block
            return
    first = 1
    for block in chain([head], blocks):
        last = first + block.count(b"\n")
        if _within(needed, first, last):
            yield first, block
        if last > needed[-1]:
            return
        first = last


def _with_its_records(found: dict[int, bytes], line: int) -> bytes:
    records = [found[line]]
    if records[0].startswith((b"type=", b"node=")) and (stamp := _AUDIT_STAMP.search(records[0])):
        following = (found.get(line + n, b"") for n in range(1, LOOKAHEAD))
        records += [r for r in following if stamp[0] in r and b"type=PROCTITLE" not in r[:80]]
    return b"\n".join(record.rstrip(b"\r") for record in records)[:MAX_READ]
