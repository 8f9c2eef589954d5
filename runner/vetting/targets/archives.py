"""Unpacks a zip or tar archive. Nothing lands outside the folder, or behind a link."""

import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ....core.errors import InputError
from .limits import Budget

LONGEST_LINK = 4096
_SUFFIXES = (".zip", ".skill", ".mcpb", ".tar", ".tgz", ".gz", ".xz", ".bz2")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)
# What zipfile raises for a password or an unknown method, and os for a NUL in a name.
_UNSUPPORTED = (RuntimeError, ValueError, KeyError)


class _Member(NamedTuple):
    name: str
    size: int
    mode: int
    open: Callable[[], IO[bytes] | None]
    link: str | None = None


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK" or path.suffix in _SUFFIXES or tarfile.is_tarfile(path)


def unpack(path: Path, folder: Path) -> None:
    budget, links = Budget(path), dict[Path, str]()
    try:
        for member in _in_tar(path) if tarfile.is_tarfile(path) else _in_zip(path):
            name = PurePosixPath(member.name)
            if name.is_absolute() or ".." in name.parts:
                raise InputError(f"the entry {member.name[:200]!r} leads out of it", file=path)
            budget.spend(member.name, member.size)
            if name.parts[:1] == ("__MACOSX",):
                continue
            place = folder / name
            place.parent.mkdir(parents=True, exist_ok=True)
            if member.link is not None:
                links[place] = member.link
            elif content := member.open():
                # Unpackers differ on which of two entries of one name wins, so neither does.
                with content, place.open("xb") as file:
                    shutil.copyfileobj(content, file)
                place.chmod(0o755 if member.mode & 0o100 else 0o644)
        for place, link in links.items():
            os.symlink(link, place)
    except FileExistsError as error:
        twice = os.path.relpath(error.filename2 or error.filename, folder)
        raise InputError(f"holds {twice[:200]!r} twice", file=path) from None
    except (*_DAMAGE, *_UNSUPPORTED) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise InputError(f"cannot be unpacked: {cause}", file=path) from None


def _in_tar(path: Path) -> Iterator[_Member]:
    with tarfile.open(path) as archive:
        for entry in archive:
            content = partial(archive.extractfile, entry)
            if entry.issym():
                yield _Member(entry.name, 0, 0, content, entry.linkname)
            elif entry.isfile() or entry.islnk():
                size = archive.getmember(entry.linkname).size if entry.islnk() else entry.size
                yield _Member(entry.name, size, entry.mode, content)
            else:
                yield _Member(entry.name, entry.size, 0, lambda: None)


def _in_zip(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            name, mode = entry.filename.replace("\\", "/"), entry.external_attr >> 16
            content = partial(archive.open, entry)
            if stat.S_ISLNK(mode):
                with content() as file:
                    yield _Member(name, 0, 0, content, os.fsdecode(file.read(LONGEST_LINK)))
            elif not name.endswith("/"):
                yield _Member(name, entry.file_size, mode, content)
