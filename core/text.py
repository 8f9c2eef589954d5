"""Turns bytes into text. The standard library tells the encoding and the line ends."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from .compression import BLOCK_BYTES, ChunkStream, decompressed
from .errors import InputError

SMALL_FILE = 8 << 20

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def decoded(blocks: Iterator[bytes], newline: str | None = None) -> io.TextIOWrapper:
    """Never fails: a byte that is not UTF-8 becomes a surrogate, and damaged UTF-16 U+FFFD."""
    file = io.BufferedReader(ChunkStream(blocks), BLOCK_BYTES)
    encoding = json.detect_encoding(file.peek())
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    return io.TextIOWrapper(file, encoding, errors, newline)


def read_text(path: Path, limit: int = SMALL_FILE, too_long: str | None = None) -> str:
    """A file that a person wrote, with `\\n` for its line ends.

    It may hold `limit` characters. `too_long` is what to say of one that holds more.
    """
    damage: list[str] = []
    try:
        with path.open("rb") as file:
            stored = iter(lambda: file.read(BLOCK_BYTES), b"")
            text = decoded(decompressed(stored, damage)).read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file=path) from None
    if damage:
        raise InputError(damage[0], file=path)
    if len(text) > limit:
        raise InputError(too_long or f"larger than {limit / 2**20:g} MiB", file=path)
    return _without_stray_bytes(text, path)


def as_text(content: bytes, file: object) -> str:
    """As `read_text`, for what came by another way. `file` names it in errors."""
    return _without_stray_bytes(decoded(iter([content])).read(), file)


def _without_stray_bytes(text: str, file: object) -> str:
    if stray := _STRAY_BYTE.search(text):
        raise InputError("not UTF-8 text", file=file, line=text.count("\n", 0, stray.start()) + 1)
    return text
