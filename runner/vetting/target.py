"""What `spoor vet` is given."""

import codecs
import hashlib
import json
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...core.text import decoded
from ...core.vetting import TargetKind, task_of

MAX_TEXT = 4 << 20
SNIFFED = 8000
VENDORED = frozenset({"node_modules", ".venv", "venv", "site-packages", "__pycache__"})

_DOCUMENTS = (".md", ".txt")
_PLAIN_WORDS = re.compile(rb"(?: [!-~]{1,40}){4}")
_PATH = re.compile(r"[\w./@-]+")


@dataclass(frozen=True)
class Server:
    """How an MCP server is started, as its settings spell it: `${VARIABLE}` is not expanded."""

    command: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict[str, str])
    cwd: str | None = None
    url: str | None = None
    """For a remote server, which has no command."""


class Enclosure(NamedTuple):
    """The plug-in around a target that reaches out of its own folder."""

    folder: Path
    root: str
    hash: str = ""


class Text(NamedTuple):
    """A text of a target's: a file, or something that its server said."""

    file: str
    """From the target's root. For what a server said, the file that answers for it."""
    content: str
    label: str = ""
    """Set for what is no file's content, as in `the description of the tool add`."""


@dataclass(frozen=True, kw_only=True)
class Target:
    path: str
    """As the user knows it: a folder or a file, or a place within an archive or a repository."""
    name: str
    kind: TargetKind
    folder: Path
    """A private copy on the host. Links in it must never be followed."""
    root: str
    """Where `folder` lies in a trial."""
    shown: str
    """What the user calls `folder`. A file's name follows it after a slash."""
    files: Mapping[str, str]
    """The sha256 of each regular file that it answers for, by its path in `folder`."""
    hash: str = ""
    """Of all files in `folder`. It is the skill's hash in `spoor history` and `spoor seen`."""
    entry: str
    """The file that declares it: `SKILL.md`, `.mcp.json`, a plug-in's manifest. May be empty."""
    links: Mapping[str, str] = field(default_factory=dict[str, str])
    """Where each of its symbolic links points."""
    server: Server | None = None
    enclosure: Enclosure | None = None
    arguments: Sequence[str] = ()
    """What to give `spoor vet` for it, where `path` will not do."""

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides how it behaves."""
        started, around = self.server and vars(self.server), self.enclosure and self.enclosure.hash
        parts = [self.kind, self.name, self.root, self.hash, self.links, started, around]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    @property
    def task(self) -> str:
        return task_of(self.name)

    def inside(self, file: str) -> str:
        return f"{self.root}/{file}"

    def read(self, file: str) -> bytes:
        """One of `files`."""
        if file not in self.files:
            raise KeyError(file)
        return (self.folder / file).read_bytes()

    @cached_property
    def texts(self) -> dict[str, Text]:
        """Its files that are text. Of packages that it brings along, only documents it names."""
        own = self._texts(file for file in self.files if is_own(file))
        vendored = {file for file in self.files if not is_own(file) and file.endswith(_DOCUMENTS)}
        words = (w for text in own.values() if vendored for w in _PATH.findall(text.content))
        named = vendored.intersection(posixpath.normpath(word.rstrip(".")) for word in words)
        return own | self._texts(sorted(named))

    def _texts(self, files: Iterable[str]) -> dict[str, Text]:
        small = (file for file in files if (self.folder / file).stat().st_size <= MAX_TEXT)
        read = ((file, self.read(file)) for file in small)
        return {f: Text(f, decoded(iter([raw])).read()) for f, raw in read if _is_text(raw)}


def _is_text(content: bytes) -> bool:
    """A harness reads UTF-8, so a mark of UTF-16 before plain words would hide them from us."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return not _PLAIN_WORDS.search(content)
    return b"\0" not in content[:SNIFFED]


def is_own(file: str) -> bool:
    """It is not of a package that the target brings along."""
    return VENDORED.isdisjoint(file.split("/"))
