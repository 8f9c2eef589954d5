"""Finds the files of this machine that an MCP server's command needs."""

import os
import posixpath
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..target import Server

CODE = frozenset({".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".sh", ".rb", ".pl", ".jar"})
_PACKAGE_FILES = ("package.json", "pyproject.toml", "setup.py", "requirements.txt", "go.mod")
_INTERPRETER = re.compile(r"python(?=[\d.]*$)|(?:node|npx|uvx?|bun|deno)$")
_FETCHERS = frozenset({"npx", "uvx", "pipx", "bunx", "docker", "podman"})
_SYSTEM = ("/usr/", "/bin/", "/sbin/")
_OWN_FOLDER = re.compile(r"\$\{(?:\w*_ROOT|__dirname|workspaceFolder|extensionPath)\}")


class Placement(NamedTuple):
    top: Path | None = None
    """The folder to copy. None if the server has no files here."""
    only: tuple[str, ...] = ()
    """The entries of `top` to copy, if not all."""
    own: str = ""
    """The server's own folder in `top`, where that holds other packages too."""


def place(server: Server, base: Path, *, bound: Path | None, typed: bool = False) -> Placement:
    """`base` is where its relative paths start. Outside `bound` nothing is taken.

    A command that the user `typed` takes the script's own package, and not all of `base`.
    """
    start = Path(os.path.normpath(base / _OWN_FOLDER.sub(".", server.cwd or ".")))
    paths = (Path(os.path.normpath(start / _OWN_FOLDER.sub(".", w))) for w in server.command)
    script = next((path for n, path in enumerate(paths) if _is_code(path, n == 0, bound)), None)
    if script is None:
        fetched = not server.command or posixpath.basename(server.command[0]) in _FETCHERS
        local = not fetched and not is_commonplace(base) and (not typed or _is_needed(server, base))
        return Placement(base) if local else Placement()
    if "node_modules" in (real := script.resolve()).parts:
        return _installed(real)
    if script.is_relative_to(base) and not typed and not is_commonplace(base):
        return Placement(base)
    folders = (folder for folder in script.parents if not is_commonplace(folder))
    packages = (f for f in folders if any((f / name).is_file() for name in _PACKAGE_FILES))
    folder = next(packages, script.parent)
    return Placement(folder, (script.name,) if is_commonplace(folder) else ())


def respelled(server: Server, base: Path, placement: Placement, root: str) -> Server:
    """Its command for a run in which `placement.top` lies at `root`."""
    top = placement.top
    moved = top != base or bool(placement.own)

    def inside(word: str) -> str:
        path = Path(os.path.normpath(base / _OWN_FOLDER.sub(".", word)))
        if not top or not (os.path.isabs(word) or (moved and os.path.exists(path))):
            return word
        path = path.resolve() if placement.own and os.path.exists(path) else path
        within = path.is_relative_to(top) and (path != top or not placement.only)
        return posixpath.normpath(f"{root}/{path.relative_to(top)}") if within else word

    command = [*map(inside, server.command)]
    # A version manager's or a virtual environment's interpreter does not work elsewhere.
    named = command and _INTERPRETER.match(posixpath.basename(command[0]))
    if named and "/" in command[0] and not command[0].startswith(_SYSTEM):
        command[0] = "python3" if named[0] == "python" else named[0]
    return replace(server, command=command, cwd=server.cwd and inside(server.cwd))


def is_commonplace(folder: Path) -> bool:
    """It holds all sorts of things that are not a target's, and is never copied whole."""
    real, home = folder.resolve(), Path.home().resolve()
    shared = (Path(tempfile.gettempdir()).resolve(), home / "Downloads", home / "Desktop")
    settings = real.parent == home / ".config" or (real.parent == home and real.name[0] == ".")
    return home.is_relative_to(real) or real in shared or settings


def _is_needed(server: Server, base: Path) -> bool:
    """The folder is a package, or the command names something in it, as `python -m notes` does."""
    names = {re.split(r"[/.]", w.removeprefix("./"))[0] for c in server.command for w in c.split()}
    names = {f"{name}{suffix}" for name in names - {""} for suffix in ("", *CODE)}
    return not {*_PACKAGE_FILES, *names}.isdisjoint(os.listdir(base))


def _is_code(path: Path, is_program: bool, bound: Path | None) -> bool:
    if not os.path.isfile(path) or (bound and not path.resolve().is_relative_to(bound.resolve())):
        return False
    if is_program:
        return not str(path).startswith(_SYSTEM) and not _INTERPRETER.match(path.name)
    return path.resolve().suffix in CODE


def _installed(script: Path) -> Placement:
    """An npm package needs those beside it."""
    parts = script.parts
    first = parts.index("node_modules")
    last = len(parts) - parts[::-1].index("node_modules")
    end = min(last + 1 + parts[last].startswith("@"), len(parts) - 1)
    return Placement(Path(*parts[:first]), ("node_modules",), "/".join(parts[first:end]))
