"""Clones a git repository. No hook, submodule or helper of the repository's runs."""

import os
import re
import shutil
import subprocess
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ....core.errors import EnvironmentFault, InputError

CLONE_SECONDS = 300

_GITLINK = "160000"
_URL = re.compile(r"(?:git\+)?(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
# A folder as GitHub and GitLab show it.
_PAGE = re.compile(r"(https?://[^/]+/[^/]+/.+?)(?:/-)?/(?:tree|blob)/([^/]+)(?:/(.*))?")
_LOGIN = re.compile(r"(?<=://)[^/@]*@")


class Clone(NamedTuple):
    folder: Path
    part: Path
    """The file or folder in it that the URL names."""
    shown: str
    """The URL with the branch, and without a login."""
    submodules: list[str]
    """Those in that part."""


def is_url(given: str) -> bool:
    return bool(_URL.match(given))


def without_login(text: str) -> str:
    return _LOGIN.sub("", text)


def clone(given: str, parent: Path) -> Clone:
    """`URL#NAME` names a branch or a tag."""
    url, _, branch = given.removeprefix("git+").partition("#")
    part = ""
    if page := _PAGE.fullmatch(url):
        url, branch, part = page[1], page[2], page[3] or ""
    shown = without_login(url).rstrip("/")
    name = re.split("[/:]", shown)[-1].removesuffix(".git").strip(".") or "repository"
    folder = parent / name
    options = ["--quiet", "--depth=1", "--no-recurse-submodules", "--template="]
    options += [f"--branch={branch}"] if branch else []
    _git(["clone", *options, "--", url, str(folder)], shown)
    listed = _git(["-C", str(folder), "ls-files", "-z", "--stage"], shown)
    shutil.rmtree(folder / ".git")
    place = folder / PurePosixPath(part)
    if not (os.path.exists(place) and place.resolve().is_relative_to(folder.resolve())):
        raise InputError(f"has no {part}", file=shown)
    submodules = (line.partition("\t")[2] for line in listed.split("\0") if line[:6] == _GITLINK)
    shown += f"#{branch}" if branch else ""
    return Clone(folder, place, shown, [name for name in submodules if name.startswith(part)])


def _git(words: list[str], shown: str) -> str:
    git = shutil.which("git")
    if git is None:
        raise EnvironmentFault("a git URL needs git: sudo apt-get install git")
    try:
        done = subprocess.run(
            [git, "-c", f"core.hooksPath={os.devnull}", "-c", "core.autocrlf=false", *words],
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=CLONE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"was not cloned within {CLONE_SECONDS} s", file=shown) from None
    if done.returncode:
        said = " ".join(without_login(done.stderr.decode(errors="replace")).split())
        raise InputError(f"cannot be cloned: {said[:400]}", file=shown)
    return os.fsdecode(done.stdout)
