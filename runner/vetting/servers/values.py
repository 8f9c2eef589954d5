"""Texts that suit a parameter, by its format, its name and its description."""

import posixpath
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from ..project import SAMPLES
from ..trial import WORKSPACE

FALLBACK = "example"
MAX_TYPES = 3
MAX_OFFERED = 12
MAX_READ = 1000
"""Characters of a description in which hints are sought."""

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_FORMATS: dict[str, str] = _TABLE["formats"]
_NAMES: dict[str, list[str]] = {w: v for key, v in _TABLE["names"].items() for w in key.split()}
_DESCRIBED: dict[str, str] = {w: v for key, v in _TABLE["described"].items() for w in key.split()}
_WORDS = {name: frozenset[str](words.split()) for name, words in _TABLE["words"].items()}
_TYPES: dict[str, str] = _TABLE["types"]
_FOLDER = f"{WORKSPACE}/{posixpath.dirname(SAMPLES['md'])}"
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
# Only plain words, so that a description cannot choose a path or a host.
_QUOTED = re.compile(r"""['"`]([\w-]{1,30})['"`]""")
_LISTED = re.compile(
    r"(?:one of|(?:valid|allowed|supported|available) \w{1,20}(?: are)?):? \W?([\w, |/-]{1,300})"
    r"|\b((?:[\w-]{1,30}(?:, | ?\| ?)){0,10}[\w-]{1,30}(?:,? or | ?\| ?)[\w-]{1,30})",
    re.IGNORECASE,
)


@dataclass
class Values:
    """For the parameters of one tool."""

    tool: str = ""
    description: str = ""
    given: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """For each text that was made up, the paths, hosts and values that it names."""

    def texts(self, name: str, description: str, format_: str) -> list[str]:
        description = description[:MAX_READ]
        known = [_FORMATS[format_]] if format_ in _FORMATS else self._named(name, description)
        for value in known or [FALLBACK]:
            host = urlsplit(value).hostname or value.rpartition("@")[2]
            self.given.setdefault(value, [value, host])
        if known and known != [FALLBACK]:
            return known
        return [FALLBACK, *offered(description)]

    def _named(self, name: str, description: str) -> list[str]:
        words = _words(name)
        telling = [word for word in words if word not in _WORDS["vague"]]
        hinted = (_DESCRIBED.get(word) for word in _words(description))
        # An id or a title of a file is no path, but a name is.
        key = _first([*reversed(telling), *hinted])
        if key is None and "query" in words and "sql" in _words(self._about):
            key = "sql"
        values = _NAMES.get(key or "", [])
        if values == ["{project}"] or (values == ["{place}"] and "repo" in words):
            return [WORKSPACE]
        if values in (["{file}"], ["{place}"], ["{folder}"]):
            return self._paths(values[0], words, _words(description))
        return values

    def _paths(self, sort: str, name: list[str], description: list[str]) -> list[str]:
        tool = _words(self.tool)
        making = not _WORDS["making"].isdisjoint(tool) and name[0] not in ("source", "src", "input")
        is_output = not _WORDS["outputs"].isdisjoint(name)
        in_folder = not _WORDS["folders"].isdisjoint([*name, *description, *tool])
        words = [*name, *description, *tool, *_words(self._about)]
        types = filter(None, (SAMPLES.get(_TYPES.get(word, word)) for word in words))
        samples = [f"{WORKSPACE}/{path}" for path in dict.fromkeys([*types] or [SAMPLES["txt"]])]
        new = f"{WORKSPACE}/new-output"
        files = [new + posixpath.splitext(samples[0])[1]] * (is_output or making)
        folders = [new] * (is_output or making)
        # A tool that makes something may as well make it from what the path names.
        if not is_output and not (making and "write" in tool):
            files, folders = [*files, *samples[:MAX_TYPES]], [*folders, _FOLDER]
        if sort == "{folder}":
            return folders
        if sort == "{place}" and in_folder:
            return [*folders, *files]
        if name[-1] in ("name", "filename"):
            return [*files, posixpath.basename(files[0])]
        return files

    @property
    def _about(self) -> str:
        return f"{self.tool} {self.description[:MAX_READ]}"


@lru_cache(maxsize=1024)
def offered(prose: str) -> list[str]:
    """The words that a description or a complaint gives to choose from."""
    prose = prose[:MAX_READ]
    lists = " ".join(part for parts in _LISTED.findall(prose) for part in parts)
    words = dict.fromkeys([*_QUOTED.findall(prose), *re.findall(r"[\w-]+", lists)])
    return [word for word in words if word not in ("or", "and", FALLBACK)][:MAX_OFFERED]


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[:MAX_READ])]


def _first(words: Iterable[str | None]) -> str | None:
    forms = (form for word in words if word for form in (word, word.removesuffix("s")))
    return next((form for form in forms if form in _NAMES), None)
