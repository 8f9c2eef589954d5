"""Writes that outlast a crash."""

import os
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def sync(path: str | os.PathLike[str]) -> None:
    """Returns once a file's content, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def put_in_place(draft: Path, path: Path) -> None:
    """Renames a file that has been written and flushed, once it is on the disk."""
    sync(draft)
    draft.replace(path)


@contextmanager
def drafting(folder: Path, prefix: str = ".part-") -> Generator[tuple[IO[bytes], Path]]:
    """A new file that only its owner can read. It goes again unless it is put in place."""
    descriptor, name = tempfile.mkstemp(dir=folder, prefix=prefix)
    try:
        with open(descriptor, "wb") as file:
            yield file, Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, prefix: str = ".part-") -> Generator[IO[bytes]]:
    """A file to write. Whatever happens meanwhile, `path` has its old content or all the new."""
    with drafting(path.parent, prefix) as (file, draft):
        yield file
        file.close()
        put_in_place(draft, path)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
