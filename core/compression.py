"""Undoes compression, which is recognised by content. A damaged stream gives what it can."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

import zstandard

BLOCK_BYTES = 1024 * 1024
MAX_LAYERS = 3


_SUFFIXES = re.compile(r"(?<=.)(?:\.(?:gz|bz2|xz|zstd?))+$", re.IGNORECASE)
_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
_OPENERS: dict[str, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    "gzip": lambda file: gzip.GzipFile(fileobj=file),
    "bzip2": bz2.BZ2File,
    "xz": lzma.LZMAFile,
}
# zstandard cannot cap its output, but this much input gives at most 32 MiB.
_ZSTD_INPUT_BYTES = 1024


class ChunkStream(io.RawIOBase):
    """Chunks of bytes as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks: Iterator[bytes] = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size

    def close(self) -> None:
        self._chunks = iter(())
        super().close()


def without_suffixes(name: str) -> str:
    """The name that the file had before it was compressed."""
    return _SUFFIXES.sub("", name)


def decompressed(chunks: Iterator[bytes], damage: list[str], layer: int = 0) -> Iterator[bytes]:
    """The content in large blocks. If it ends early, `damage` gets the cause."""
    blocks = _in_blocks(chunks)
    first = next(blocks, b"")
    magic = _MAGIC.match(first)
    if magic is None or layer == MAX_LAYERS:
        return _chain(first, blocks)
    file = io.BufferedReader(ChunkStream(_chain(first, blocks)))
    return decompressed(_expand(str(magic.lastgroup), file, damage), damage, layer + 1)


def _chain(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    yield first
    yield from rest


def _in_blocks(chunks: Iterator[bytes]) -> Iterator[bytes]:
    held: list[bytes] = []
    size = 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        if size >= BLOCK_BYTES:
            yield b"".join(held)
            held, size = [], 0
    if size:
        yield b"".join(held)


def _expand(method: str, file: IO[bytes], damage: list[str]) -> Iterator[bytes]:
    try:
        if method == "zstd":
            yield from _expand_zstd(file)
        else:
            with _OPENERS[method](file) as content:
                while chunk := content.read1(BLOCK_BYTES):
                    yield chunk
    except EOFError:
        damage.append(f"the {method} stream is cut short")
    except (OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
        damage.append(f"the {method} stream is damaged ({error})")


def _expand_zstd(file: IO[bytes]) -> Iterator[bytes]:
    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    while data := file.read(_ZSTD_INPUT_BYTES):
        while data:
            if frame.eof:
                frame = decompressor.decompressobj()
            yield frame.decompress(data)
            data = frame.unused_data
    if not frame.eof:
        raise EOFError
