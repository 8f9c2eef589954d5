"""Reads an archive that came out of an environment, and trusts nothing in it.

Only the bytes of regular files are ever written on the host: no link, device, mode or owner.
"""

import hashlib
import tarfile
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..kinds.model import MB, Limits

MAX_DEPTH = 64
MAX_ENTRIES = 1_000_000
MAX_COPIES = 20_000
MAX_HEADER = MB
CHUNK = MB


@dataclass(frozen=True)
class File:
    entry: tarfile.TarInfo
    sha256: str | None
    """None once sparse files claim more bytes than the disk holds."""

    @property
    def size(self) -> int:
        return self.entry.size


class Snapshot:
    """The regular files of an archive, by their absolute path inside the environment."""

    def __init__(self, archive: Path, limits: Limits) -> None:
        self._archive = archive
        self._sparse_room = limits.disk_mb * MB
        self.files: dict[str, File] = {}
        self.whole = True
        try:
            with self._open() as reader:
                self._index(reader)
        except (tarfile.TarError, ValueError, OverflowError, RecursionError):
            self.whole = False

    @property
    def hashes(self) -> dict[str, str]:
        return {path: file.sha256 for path, file in sorted(self.files.items()) if file.sha256}

    def chunks(self, path: str) -> Iterator[bytes]:
        with self._open() as reader:
            yield from _chunks(reader, self.files[path].entry)

    @contextmanager
    def _open(self) -> Generator[tarfile.TarFile]:
        with tarfile.open(self._archive, "r:", tarinfo=BoundedEntry) as reader:
            yield reader

    def _index(self, reader: tarfile.TarFile) -> None:
        for count, entry in enumerate(reader):
            if count == MAX_ENTRIES:
                raise tarfile.ReadError("too many entries")
            if entry.islnk() and (first := self.files.get(_path(entry.linkname))):
                self.files[_path(entry.name)] = first
            elif entry.isreg():
                self.files[_path(entry.name)] = File(entry, self._digest(reader, entry))

    def _digest(self, reader: tarfile.TarFile, entry: tarfile.TarInfo) -> str | None:
        if entry.issparse():
            if entry.size > self._sparse_room:
                return None
            self._sparse_room -= entry.size
        digest = hashlib.sha256()
        for chunk in _chunks(reader, entry):
            digest.update(chunk)
        return digest.hexdigest()


class Copier:
    """Writes files of snapshots on the host, within one budget."""

    def __init__(self, limits: Limits) -> None:
        self._largest = limits.file_mb * MB
        self._room = limits.collect_mb * MB
        self._count = 0
        self.refused: dict[str, str] = {}
        """Why each file was left out, by its path."""

    def copy(self, snapshot: Snapshot, path: str, folder: Path, name: str) -> bool:
        """Writes the file `path` as `name`, which may have folders of its own, below `folder`."""
        size, parts = snapshot.files[path].size, name.strip("/").split("/")
        if cause := self._objection(size, parts):
            self.refused[path] = cause
            return False
        self._room -= size
        self._count += 1
        target = folder.joinpath(*parts)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                copy.writelines(snapshot.chunks(path))
        except (OSError, tarfile.TarError) as error:
            self.refused[path] = getattr(error, "strerror", None) or "the archive is damaged"
            return False
        return True

    def _objection(self, size: int, parts: list[str]) -> str | None:
        if len(parts) > MAX_DEPTH or any(p in ("", ".", "..") or "\0" in p for p in parts):
            return "its path is not plain, or is too deep"
        if size > self._largest:
            return "larger than limits.file_mb"
        if size > self._room:
            return "past limits.collect_mb"
        return f"past {MAX_COPIES} files" if self._count >= MAX_COPIES else None


def changed(before: Mapping[str, File], after: Mapping[str, File]) -> list[str]:
    """The paths in `after` that are new or differ."""
    return sorted(
        path
        for path, file in after.items()
        if path not in before
        or (before[path].sha256, before[path].size) != (file.sha256, file.size)
    )


class BoundedEntry(tarfile.TarInfo):
    """tarfile reads a long name or an extended header into memory, whatever size it claims."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "BoundedEntry":
        entry = super().frombuf(buf, encoding, errors)
        if entry.size < 0 or (entry.size > MAX_HEADER and not entry.isreg()):
            raise tarfile.ReadError("a header is too large")
        return entry


def _path(name: str) -> str:
    return "/" + name.lstrip("/")


def _chunks(reader: tarfile.TarFile, entry: tarfile.TarInfo) -> Iterator[bytes]:
    content = reader.extractfile(entry)
    while content and (chunk := content.read(CHUNK)):
        yield chunk
