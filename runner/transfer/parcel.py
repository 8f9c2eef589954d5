"""Packs files for an environment. A link is packed as a link, never followed."""

import io
import os
import posixpath
import stat
import tarfile
import time
from collections.abc import Collection
from pathlib import Path

from ...core.errors import InputError
from ..kinds import User
from ..kinds.model import MB


class Parcel:
    """A tar archive to unpack at /. It never holds what lies in the `private` host folders."""

    def __init__(
        self, archive: tarfile.TarFile, limit_mb: int, private: Collection[Path] = ()
    ) -> None:
        self._archive = archive
        self._limit_mb = limit_mb
        self._private = {str(path.resolve()) for path in private}
        self._size = 0
        self._folders: set[str] = set()

    def folder(self, target: str, owner: User, mode: int = 0o755) -> None:
        self._own_parents(target, owner)
        self._folders.add(target)
        self._archive.addfile(_entry(target, tarfile.DIRTYPE, owner, mode))

    def file(self, target: str, content: bytes, owner: User, mode: int = 0o644) -> None:
        self._own_parents(target, owner)
        entry = _entry(target, tarfile.REGTYPE, owner, mode)
        entry.size = len(content)
        self._archive.addfile(entry, io.BytesIO(content))

    def link(self, target: str, destination: str, owner: User) -> None:
        self._own_parents(target, owner)
        entry = _entry(target, tarfile.SYMTYPE, owner, 0o777)
        entry.linkname = destination
        self._archive.addfile(entry)

    def tree(self, source: Path, target: str, owner: User) -> None:
        """Sockets, pipes and devices are left out."""
        if target != "/":
            self.folder(target, owner)
        pending = [(str(source.resolve()), target.rstrip("/"))]
        try:
            while pending:
                folder, inside = pending.pop()
                for name in sorted(os.listdir(folder)):
                    path = f"{folder}/{name}"
                    if path not in self._private and self._add(path, f"{inside}/{name}", owner):
                        pending.append((path, f"{inside}/{name}"))
                    if self._size > self._limit_mb * MB:
                        cause = f"is larger than limits.disk_mb ({self._limit_mb} MB)"
                        raise InputError(cause, file=source)
        except (PermissionError, FileNotFoundError) as error:
            raise InputError(f"cannot be copied: {error.strerror}", file=error.filename) from None

    def _add(self, path: str, target: str, owner: User) -> bool:
        """Returns whether the path is a folder."""
        status = os.lstat(path)
        entry = _entry(target, tarfile.REGTYPE, owner, status.st_mode & 0o777)
        entry.mtime = int(status.st_mtime)
        if stat.S_ISDIR(status.st_mode):
            entry.type = tarfile.DIRTYPE
            self._archive.addfile(entry)
        elif stat.S_ISLNK(status.st_mode):
            entry.type, entry.linkname = tarfile.SYMTYPE, os.readlink(path)
            self._archive.addfile(entry)
        elif stat.S_ISREG(status.st_mode):
            entry.size = status.st_size
            self._size += entry.size
            if self._size <= self._limit_mb * MB:
                with open(path, "rb") as content:
                    self._archive.addfile(entry, content)
        return entry.isdir()

    def _own_parents(self, target: str, owner: User) -> None:
        """tar would give missing folders to root, even within a user's home."""
        parent = posixpath.dirname(target)
        if parent.startswith(f"{owner.home}/") and parent not in self._folders:
            self.folder(parent, owner)


def _entry(target: str, type_: bytes, owner: User, mode: int) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(target.lstrip("/"))
    entry.type, entry.mode, entry.mtime = type_, mode, int(time.time())
    entry.uid = entry.gid = owner.uid
    return entry
