"""The cache of built things. An entry appears whole or not at all, and never changes."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from ...core.home import cache

Report = Callable[[str], object]


def silent(_: str) -> None:
    """The report that goes nowhere."""


def location(label: str, inputs: object) -> Path:
    """Where the entry lies that is made from `inputs`, which must have a stable repr."""
    digest = hashlib.sha256(ascii(inputs).encode()).hexdigest()
    return cache() / "images" / f"{label}-{digest[:24]}"


def cached(entry: Path, build: Callable[[Path], object]) -> Path:
    """The folder `entry`. If it is missing, `build` fills an empty folder that then becomes it."""
    if entry.is_dir():
        return entry
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(entry.with_suffix(".lock")):
        if not entry.is_dir():
            partial = entry.with_suffix(".partial")
            _remove(partial)
            partial.mkdir()
            partial.chmod(0o755)
            try:
                build(partial)
                partial.rename(entry)
            finally:
                _remove(partial)
    return entry


def tame(folder: Path) -> None:
    """Leaves a tree that its owner can read and remove, with no set-user-id program in it."""
    folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
    pending = [str(folder)]
    while pending:
        for entry in list(os.scandir(pending.pop())):
            mode = wanted = entry.stat(follow_symlinks=False).st_mode
            if stat.S_ISDIR(mode):
                wanted = mode | stat.S_IRWXU
                pending.append(entry.path)
            elif stat.S_ISREG(mode):
                wanted = (mode | stat.S_IRUSR) & ~(stat.S_ISUID | stat.S_ISGID)
            if wanted != mode:
                os.chmod(entry.path, wanted)


def _remove(folder: Path) -> None:
    if folder.exists():
        tame(folder)
        shutil.rmtree(folder)
