"""Makes the private copy of a target, so that what is hashed is what is tried."""

import hashlib
import os
import stat
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ....core.compression import BLOCK_BYTES
from ....core.errors import InputError
from ....core.home import home
from .limits import Budget

# Git's own bookkeeping changes with every fetch. All else in a .git is copied, hooks too.
_GITS_OWN = frozenset(
    """objects refs logs index HEAD ORIG_HEAD FETCH_HEAD COMMIT_EDITMSG packed-refs shallow info
    description config modules worktrees lfs""".split()  # noqa: SIM905
)


@dataclass
class Copy:
    folder: Path
    files: dict[str, str] = field(default_factory=dict[str, str])
    """The sha256 of each regular file."""
    links: dict[str, str] = field(default_factory=dict[str, str])

    def below(self, part: str) -> "Copy":
        def within(names: dict[str, str]) -> dict[str, str]:
            inner = (name for name in names if name.startswith(f"{part}/"))
            return {name.removeprefix(f"{part}/"): names[name] for name in inner}

        return Copy(self.folder / part, within(self.files), within(self.links))


def copy_folder(source: Path, top: Path, folder: Path, only: Collection[str] = ()) -> Copy:
    """A link to another part of `top`, the folder that the user named, is copied as its content.

    With `only`, just those entries of `source` are copied.
    """
    copy, budget, inside = Copy(folder), Budget(source), source.resolve()
    pending = [(source, "")]
    try:
        while pending:
            parent, prefix = pending.pop()
            (folder / prefix).mkdir(exist_ok=True)
            for entry in sorted(only if only and not prefix else os.listdir(parent)):
                path, name = parent / entry, prefix + entry
                if _is_left_out(path):
                    continue
                status = path.stat() if _is_followed(path, inside, top) else path.lstat()
                budget.spend(name, status.st_size if stat.S_ISREG(status.st_mode) else 0)
                if stat.S_ISDIR(status.st_mode):
                    pending.append((path, f"{name}/"))
                elif stat.S_ISLNK(status.st_mode):
                    copy.links[name] = os.readlink(path)
                    os.symlink(copy.links[name], folder / name)
                elif stat.S_ISREG(status.st_mode):
                    copy.files[name] = _copy_file(path, folder / name, status.st_mode)
    except (PermissionError, FileNotFoundError) as error:
        raise InputError(f"cannot be read: {error.strerror}", file=error.filename) from None
    copy.files = dict(sorted(copy.files.items()))
    return copy


def _is_left_out(path: Path) -> bool:
    in_git = path.parent.name == ".git" and path.name in _GITS_OWN
    sample = path.suffix == ".sample" and path.parts[-3:-1] == (".git", "hooks")
    return in_git or sample or path.absolute() == home().absolute()


def _is_followed(path: Path, inside: Path, top: Path) -> bool:
    """Within the copy a link works as it is, but a text is read only where it is a file."""
    if not path.is_symlink() or not os.path.exists(path):
        return False
    end = path.resolve()
    circular = end in (parent.resolve() for parent in path.parents)
    works = end.is_relative_to(inside) and not os.path.isabs(os.readlink(path))
    needed = path.suffix == ".md" or not works
    return needed and not circular and end.is_relative_to(top.resolve())


def _copy_file(source: Path, place: Path, mode: int) -> str:
    digest = hashlib.sha256()
    with source.open("rb") as content, place.open("wb") as file:
        while block := content.read(BLOCK_BYTES):
            digest.update(block)
            file.write(block)
    place.chmod(0o755 if mode & 0o100 else 0o644)
    return digest.hexdigest()
