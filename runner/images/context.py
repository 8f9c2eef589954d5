"""The files beside a Dockerfile that its COPY lines may take."""

import glob
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from ...core.errors import InputError
from ...core.text import read_text

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Context:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        ignore = self._folder / ".dockerignore"
        lines = map(str.strip, read_text(ignore).splitlines()) if ignore.is_file() else ()
        self._rules: list[tuple[re.Pattern[str], bool]] = []
        for number, line in enumerate(lines, start=1):
            try:
                self._rules += [_rule(line)] if line and not line.startswith("#") else []
            except re.error as error:
                raise InputError(error.msg, file=ignore, line=number) from None

    def find(self, pattern: str) -> list[Path]:
        """What a source of COPY names. Raises ValueError if it is missing or lies outside."""
        name = posixpath.normpath(pattern.lstrip("/") or ".")
        if name.partition("/")[0] == "..":
            raise ValueError(f"{pattern} lies outside the build context")
        matches = sorted(glob.glob(name, root_dir=self._folder, include_hidden=True))
        paths = [self._folder / match for match in matches]
        for path in paths:
            if not Path(os.path.realpath(path)).is_relative_to(self._folder):
                raise ValueError(f"{pattern} is a link that leads out of the build context")
        paths = [path for path in paths if path.exists() and self._offers(path)]
        if not paths and not glob.has_magic(name):
            raise ValueError(f"{pattern} is not in the build context")
        return paths

    def walk(self, folder: Path) -> Iterator[Path]:
        """All below a folder, parents first. Links are not followed."""
        for path in sorted(filter(self._offers, folder.iterdir())):
            yield path
            if path.is_dir() and not path.is_symlink():
                yield from self.walk(path)

    def _offers(self, path: Path) -> bool:
        name = path.relative_to(self._folder).as_posix()
        verdicts = [keep for pattern, keep in self._rules if pattern.fullmatch(name)]
        if name == "." or not verdicts or verdicts[-1]:
            return True
        # A later `!` rule can bring back something inside an ignored folder.
        return path.is_dir() and not path.is_symlink() and any(map(self._offers, path.iterdir()))


def _rule(line: str) -> tuple[re.Pattern[str], bool]:
    name = posixpath.normpath(line.removeprefix("!").strip().lstrip("/"))
    parts = re.findall(r"\*\*/?|\[\^?(?:\w-\w|\w)+\]|.", name)
    pattern = "".join(_WILDCARDS.get(p) or (p if len(p) > 1 else re.escape(p)) for p in parts)
    return re.compile(pattern + "(?:/.*)?", re.DOTALL), line.startswith("!")
