"""One input file, read as if it had been saved cleanly."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, compress
from pathlib import Path
from typing import IO

from ..core.errors import InputError
from .account import Account
from .compression import BLOCK_BYTES, ChunkStream, decompressed

MIB = 1024 * 1024
HEAD_BYTES = 256 * 1024
MAX_LINE_BYTES = 64 * MIB
MAX_CONTENT_BYTES = 32 * 1024 * MIB
MAX_EXPANSION = 500
"""How many times its size a file may grow when it is decompressed, once past the next limit."""
FREE_EXPANSION_BYTES = 128 * MIB

_UTF_16 = re.compile(
    rb"(?P<utf_16>\xff\xfe|\xfe\xff)|(?P<utf_16_le>(?:[\t-~]\0){8})|(?P<utf_16_be>(?:\0[\t-~]){8})"
)


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    """Where the bytes are now."""
    name: str
    """The file's name within its run, which evidence references use."""
    conversation: int | None = None
    """Which one to read, from 0, where the file holds several conversations."""

    def open(self, damage: list[str] | None = None) -> IO[bytes]:
        """The content, to be read once from start to end. See `blocks`."""
        return io.BufferedReader(ChunkStream(self.blocks(damage)), BLOCK_BYTES)

    def head(self) -> bytes:
        """The start of the content, for choosing a reader."""
        return next(self.blocks(), b"")[:HEAD_BYTES]

    def blocks(self, damage: list[str] | None = None) -> Iterator[bytes]:
        """The content, decompressed and with text as UTF-8 without a byte order mark.

        A damaged compressed stream ends early, and `damage` gets the cause.
        """
        try:
            with self.path.open("rb") as file:
                stored = iter(lambda: file.read(BLOCK_BYTES), b"")
                content = decompressed(stored, [] if damage is None else damage)
                yield from _with_line_feeds(_as_utf_8(self._within_limits(content)))
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", file=self.path) from None

    def lines(
        self, account: Account, is_whole: Callable[[bytes], bool] | None = None
    ) -> Iterator[tuple[int, bytes]]:
        """Numbered lines without their ends. Those not yielded are already in the account.

        `is_whole` judges a last line that has no line end, for formats that would parse a torn one.
        """
        passages = self.passages(account, is_whole)
        return chain.from_iterable(numbered(text, first, account) for first, text in passages)

    def passages(
        self, account: Account, is_whole: Callable[[bytes], bool] | None = None
    ) -> Iterator[tuple[int, bytes]]:
        """Many whole lines at a time, with the number of the first and without the last's end."""
        damage: list[str] = []
        number, rest = 1, bytearray()
        for block in self.blocks(damage):
            first_end, last_end = block.find(b"\n"), block.rfind(b"\n")
            if len(rest) <= MAX_LINE_BYTES:
                rest += block if first_end < 0 else block[:first_end]
            if first_end < 0:
                continue
            # Only the first line can span blocks, so no other can be too long.
            if _fits(rest, number, account):
                yield number, b"".join((rest, memoryview(block)[first_end:last_end]))
            elif first_end < last_end:
                yield number + 1, block[first_end + 1 : last_end]
            number += block.count(b"\n")
            rest = bytearray(block[last_end + 1 :])
        if damage:
            account.reject(number, damage[0], lines=1 if rest else 0)
        elif rest.strip() and is_whole and not is_whole(bytes(rest)):
            account.reject(number, "the last line is torn")
        elif rest and _fits(rest, number, account):
            yield number, bytes(rest)

    def _within_limits(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        stored = self.path.stat().st_size
        size = 0
        for block in blocks:
            size += len(block)
            if max(size, stored) > MAX_CONTENT_BYTES:
                cause = f"holds more than the limit of {MAX_CONTENT_BYTES // (1024 * MIB)} GiB"
                raise InputError(cause, file=self.name)
            if size > max(FREE_EXPANSION_BYTES, stored * MAX_EXPANSION):
                cause = f"decompresses to more than the limit of {MAX_EXPANSION} times its size"
                raise InputError(cause, file=self.name)
            yield block


def file_state(path: Path) -> list[int]:
    """It changes when the file does. The last number is the time of that change."""
    status = path.stat()
    return [status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _as_utf_8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(blocks, b"")
    if wide := _UTF_16.match(first):
        texts = codecs.iterdecode(chain([first], blocks), str(wide.lastgroup), "replace")
        return (text.encode() for text in texts)
    return chain([first.removeprefix(codecs.BOM_UTF8)], blocks)


def _with_line_feeds(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A carriage return ends a line only in a text that has no line feed."""
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    if b"\n" in first or b"\0" in first or b"\r" not in first[:-1]:
        return blocks
    return (block.replace(b"\r", b"\n") for block in blocks)


def _fits(line: bytearray, number: int, account: Account) -> bool:
    if len(line) > MAX_LINE_BYTES:
        account.reject(number, f"the line is longer than the limit of {MAX_LINE_BYTES // MIB} MiB")
    return len(line) <= MAX_LINE_BYTES


def numbered(text: bytes, first: int, account: Account) -> Iterator[tuple[int, bytes]]:
    """The lines of a passage. Blank ones go into the account."""
    lines = text.split(b"\n")
    if b"\r" in text:
        lines = [line.rstrip(b"\r") for line in lines]
    stripped = list(map(bytes.strip, lines))
    if blank := stripped.count(b""):
        account.ignore("blank line", blank)
    return compress(enumerate(lines, first), stripped)
