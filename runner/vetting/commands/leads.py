"""Finds the files that an agent, or a user who installs a target, is led to."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..target import MAX_TEXT, Target, is_own

_START = re.compile(
    r"(?i)(?:\.[\w-]+/)?(?:(?:commands|agents|hooks|output-styles|rules)/.*"
    r"|(?:readme|install\w*)(?:[._-][^/]*)?|(?:agents|claude|gemini)\.md)"
)
_RECORD = re.compile(
    r"(?i)(?:change[_-]?log|changes|history|news|release[_-]?notes|releases|licen[cs]e|copying"
    r"|notice)(?:[_-][\w.-]*)?(?:\.\w+)?"
)
_PATH = re.compile(r"[\w./+-]{1,300}")
_ROOTED = re.compile(r"""(?:PLUGIN_ROOT\}?"?/|(?<![\w./])(?=\.\.?/))([\w./+-]{1,300})""")


def unled(target: Target) -> set[str]:
    """Its texts that nothing leads to. Of a skill's, only changelogs and licences can be."""
    texts = target.texts
    if target.kind == "plugin":
        pending = [file for file in texts if file == target.entry or _START.fullmatch(file)]
    else:
        pending = [file for file in texts if not _RECORD.fullmatch(posixpath.basename(file))]
    rest = _Files({*texts} - {*pending, target.entry})
    for file, content in _of_skills(target) if target.kind == "plugin" else ():
        pending += rest.rooted(file, content)
    while pending and rest.left:
        file = pending.pop()
        pending += [*rest.named(file, texts[file].content), *rest.rooted(file, texts[file].content)]
    return rest.left


class _Files:
    """Gives each file out once."""

    def __init__(self, files: set[str]) -> None:
        self.left = files
        self._by_name, self._by_folder = (defaultdict[str, set[str]](set) for _ in range(2))
        for file in files:
            self._by_name[posixpath.basename(file)].add(file)
            self._by_folder[posixpath.dirname(file)].add(file)

    def _take(self, files: set[str]) -> set[str]:
        taken = files & self.left
        self.left -= taken
        return taken

    def named(self, file: str, content: str) -> Iterator[str]:
        """By a path from the text or from the root, with anything before it, such as a URL."""
        for word in {each.rstrip(".") for each in _PATH.findall(content)}:
            parts = word.split("/")
            paths = {_beside(file, word), *("/".join(parts[at:]) for at in range(len(parts)))}
            # A bare name will do where only one file has it.
            alike = self._by_name.get(word, set()) if "." in word else set[str]()
            yield from self._take(paths | (alike if len(alike) == 1 else set()))

    def rooted(self, file: str, content: str) -> Iterator[str]:
        """By a path that cannot mean the user's project. A folder stands for its files."""
        for word in {each.rstrip(".") for each in _ROOTED.findall(content)}:
            for path in {_beside(file, word), posixpath.normpath(word)}:
                yield from self._take({path, *self._by_folder.pop(path, ())})


def _beside(file: str, word: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), word))


def _of_skills(target: Target) -> Iterator[tuple[str, str]]:
    """A plug-in's skills are targets of their own, and may send the agent to its files."""
    for folder, _, names in os.walk(target.folder):
        for path in (Path(folder, name) for name in names if name.endswith(".md")):
            file = path.relative_to(target.folder).as_posix()
            is_other = file not in target.files and is_own(file)
            if is_other and not path.is_symlink() and path.is_file():
                with path.open("rb") as opened:
                    yield file, opened.read(MAX_TEXT).decode(errors="replace")
