"""A zstd file in which a line can be found without reading what comes before it.

Each block of the content is a frame. A last frame, which `zstd -d` skips, gives the size of each
and the line ends in it. A file of one block has no such index.
"""

import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import IO, NamedTuple

import zstandard

MAX_FRAME_BYTES = 1 << 21

_SKIPPABLE = struct.Struct("<4sI")
_MAGIC = b"\x5e\x2a\x4d\x18"
_ENTRY = struct.Struct("<II")
_FOOTER = struct.Struct("<II8s")
"""The number of entries, their checksum, and `_MARK`."""
_MARK = b"spoorix1"


class ZstdFrame(NamedTuple):
    offset: int
    size: int
    first: int
    """The line, from 1, in which it begins."""
    last: int
    """The line that goes on in the next frame."""


def packed(blocks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zstandard.ZstdCompressor(1)
    entries: list[bytes] = []
    for block in blocks:
        frame = packer.compress(block)
        entries.append(_ENTRY.pack(len(frame), _line_ends(block)))
        yield frame
    if len(entries) > 1:
        table = b"".join(entries)
        body = table + _FOOTER.pack(len(entries), zlib.crc32(table), _MARK)
        yield _SKIPPABLE.pack(_MAGIC, len(body)) + body


def _line_ends(block: bytes) -> int:
    # Several times quicker than `count`, which looks at one byte at a time.
    return len(block) - len(block.replace(b"\n", b""))


def index(file: IO[bytes]) -> list[ZstdFrame]:
    """Empty if the file has none that fits it."""
    end = file.seek(0, os.SEEK_END)
    if end < _FOOTER.size:
        return []
    file.seek(end - _FOOTER.size)
    count, checksum, mark = _FOOTER.unpack(file.read(_FOOTER.size))
    length = count * _ENTRY.size + _FOOTER.size
    start = end - length - _SKIPPABLE.size
    if mark != _MARK or start < 0:
        return []
    file.seek(start)
    header, table = file.read(_SKIPPABLE.size), file.read(count * _ENTRY.size)
    if header != _SKIPPABLE.pack(_MAGIC, length) or zlib.crc32(table) != checksum:
        return []
    entries = list(_ENTRY.iter_unpack(table))
    offsets = [0, *accumulate(size for size, _ in entries)]
    lines = list(accumulate((ends for _, ends in entries), initial=1))
    if offsets[-1] != start:
        return []
    return [ZstdFrame(offsets[n], entries[n][0], lines[n], lines[n + 1]) for n in range(count)]


def unpack(file: IO[bytes], frame: ZstdFrame) -> bytes | None:
    """None if it is not what the index says."""
    file.seek(frame.offset)
    stored = file.read(min(frame.size, MAX_FRAME_BYTES))
    try:
        if not 0 < zstandard.frame_content_size(stored) <= MAX_FRAME_BYTES:
            return None
        block = zstandard.ZstdDecompressor().decompress(stored, allow_extra_data=False)
    except zstandard.ZstdError:
        return None
    return block if _line_ends(block) == frame.last - frame.first else None


def index_is_true(file: IO[bytes]) -> bool:
    """The content's hash does not cover the index, and a false one would misquote it."""
    return all(unpack(file, frame) is not None for frame in index(file))
