"""Carries out COPY on a root folder, whose links must not lead a write out of it."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from .context import Context
from .dockerfile import Heredoc
from .recipe import CopyStep

MAX_LINKS = 40


def fingerprint(step: CopyStep, context: Context) -> object:
    """All that decides what the step does."""
    contents = [
        source
        if isinstance(source, Heredoc)
        else (source.name, [_content(path, name) for path, name in _members(source, context)])
        for source in step.sources
    ]
    return step.target, step.mode, contents


def carry_out(step: CopyStep, context: Context, root: Path) -> None:
    """Raises ValueError or OSError if the image has something in the way."""
    target = _resolve(root, step.target)
    if step.target.endswith("/"):
        _make_folder(target)
    for source in step.sources:
        is_folder = isinstance(source, Path) and source.is_dir()
        into = target.is_dir() and not is_folder
        place = f"{step.target}/{source.name}" if into else step.target
        if isinstance(source, Heredoc):
            path = _vacated(root, place)
            path.write_text(source.body)
            path.chmod(0o644 if step.mode is None else step.mode)
            continue
        for path, name in _members(source, context):
            _place(path, root, f"{place}/{name}".rstrip("/") or "/", step.mode)


def _members(source: Path, context: Context) -> Iterator[tuple[Path, str]]:
    """The source and all inside it, each with its name relative to the source."""
    source = source.resolve()
    yield source, ""
    if source.is_dir():
        yield from ((path, str(path.relative_to(source))) for path in context.walk(source))


def _content(path: Path, name: str) -> object:
    if path.is_symlink():
        return name, os.readlink(path)
    if not path.is_file():
        return name
    with path.open("rb") as stream:
        return name, path.stat().st_mode, hashlib.file_digest(stream, "sha256").hexdigest()


def _place(source: Path, root: Path, name: str, mode: int | None) -> None:
    if source.is_symlink():
        _vacated(root, name).symlink_to(os.readlink(source))
    elif source.is_dir():
        _make_folder(_resolve(root, name))
    elif source.is_file():
        path = shutil.copyfile(source, _vacated(root, name))
        path.chmod((source.stat().st_mode if mode is None else mode) & 0o777 | 0o400)


def _vacated(root: Path, name: str) -> Path:
    """A free place for a file. The old one is unlinked, since other images may share it."""
    folder, _, last = name.rpartition("/")
    path = _make_folder(_resolve(root, folder)) / last
    path.unlink(missing_ok=True)
    return path


def _make_folder(path: Path) -> Path:
    missing = [folder for folder in (path, *path.parents) if not folder.is_dir()]
    for folder in reversed(missing):
        folder.mkdir()
        folder.chmod(0o755)
    return path


def _resolve(root: Path, name: str) -> Path:
    """Follows links as a process whose root is `root` would."""
    path, pending, links = root, name.split("/")[::-1], 0
    while pending:
        part = pending.pop()
        if part == "..":
            path = path if path == root else path.parent
        elif (path / part).is_symlink() and part not in ("", "."):
            if (links := links + 1) > MAX_LINKS:
                raise ValueError(f"the links on the way to {name} form a loop")
            link = os.readlink(path / part)
            pending += link.split("/")[::-1]
            path = root if link.startswith("/") else path
        else:
            path /= part
    return path
