"""Unpacks on the host what was installed in a trial. Nothing in it is trusted, or ever run here."""

import os
import posixpath
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path

from ...transfer.snapshot import MAX_DEPTH, BoundedEntry

MAX_BYTES = 4 << 30
MAX_ENTRIES = 500_000


class BadTree(Exception):
    pass


def unpack(archive: Path, folder: Path, keep: Callable[[str], bool] = lambda _: True) -> None:
    """Takes folders, files with their modes, and links that stay within. Removes the archive."""
    folder.mkdir(parents=True, exist_ok=True)
    links: list[tarfile.TarInfo] = []
    room = MAX_BYTES
    try:
        with tarfile.open(archive, "r:", tarinfo=BoundedEntry) as members:
            for count, member in enumerate(members):
                room -= member.size
                if room < 0 or count > MAX_ENTRIES:
                    raise BadTree(f"it is over {MAX_BYTES >> 30} GiB or {MAX_ENTRIES} files")
                member.name = posixpath.normpath(member.name)
                if member.name.count("/") >= MAX_DEPTH or not keep(member.name):
                    continue
                if member.issym():
                    links.append(member)
                elif member.isreg() or member.isdir():
                    _extract(members, member, folder)
        # Links come last, so that nothing is ever written through one.
        for link in links:
            _link(link, folder)
    except (tarfile.TarError, OSError, ValueError, OverflowError, RecursionError) as error:
        raise BadTree(getattr(error, "strerror", None) or "its archive is damaged") from None
    finally:
        archive.unlink(missing_ok=True)


def _extract(members: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """What tarfile's `data` filter does, which Python lacks before 3.11.4."""
    if member.name.partition("/")[0] in ("", ".."):
        raise BadTree("a path leads out of it")
    path, content = folder / member.name, members.extractfile(member)
    (path.parent if content else path).mkdir(parents=True, exist_ok=True)
    if content:
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(0o755 if member.mode & 0o100 else 0o644)
        # Bytecode holds the time of its source.
        os.utime(path, (member.mtime, member.mtime))


def _link(link: tarfile.TarInfo, folder: Path) -> None:
    """Only one that lies in a real folder, and climbs before it descends, cannot be led out."""
    path, end = folder / link.name, posixpath.normpath(link.linkname)
    reaches = posixpath.normpath(posixpath.join(posixpath.dirname(link.name), end))
    if any(name.partition("/")[0] in ("", "..") for name in (link.name, reaches)):
        return
    if any((folder / parent).is_symlink() for parent in Path(link.name).parents):
        return
    if path.parent.is_dir() and not path.is_symlink() and not path.exists():
        path.symlink_to(end)
