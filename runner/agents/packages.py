"""Fetches a harness into the cache, once. None of a package's code runs on the host."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

from filelock import FileLock

from ...core.errors import EnvironmentFault, InputError
from ...core.home import cache
from .adapter import Package

FETCH_SECONDS = 900


def installed(package: Package) -> Path:
    """The host folder that holds the package's program."""
    target = cache() / "agents" / package.npm.replace("/", "+")
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.is_dir():
                _install(package.npm, target)
    if not (target / package.folder).is_dir():
        raise InputError(f"the package {package.npm} has no folder {package.folder!r}")
    return target / package.folder


def _install(name: str, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fetching-") as scratch:
        unpacked = Path(scratch, "unpacked")
        _unpack(_download(name, Path(scratch)), unpacked)
        unpacked.rename(target)


def _download(name: str, folder: Path) -> Path:
    """npm knows the user's registry and proxy, and checks the archive's digest."""
    npm = shutil.which("npm")
    if not npm:
        raise EnvironmentFault(f"fetching {name} needs npm: apt install npm")
    argv = [npm, "pack", "--ignore-scripts", "--loglevel=error", name]
    try:
        done = subprocess.run(
            argv, cwd=folder, capture_output=True, text=True, timeout=FETCH_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise EnvironmentFault(f"npm did not fetch {name} in {FETCH_SECONDS} s") from None
    archive = next(folder.glob("*.tgz"), None)
    if done.returncode or archive is None:
        raise EnvironmentFault(f"npm could not fetch {name}:\n{done.stderr.strip()}")
    return archive


def _unpack(archive: Path, target: Path) -> None:
    """Takes plain files only, as npm does, without the folder that wraps them."""
    with tarfile.open(archive, "r|gz", bufsize=1 << 20) as members:
        for member in members:
            parts = PurePosixPath(member.name.lstrip("/")).parts[1:]
            content = members.extractfile(member) if member.isfile() else None
            if content and parts and ".." not in parts:
                path = target.joinpath(*parts)
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file, 1 << 20)
                path.chmod(0o755 if member.mode & 0o111 else 0o644)
    for folder in (target, *target.glob("**/")):
        folder.chmod(0o755)
