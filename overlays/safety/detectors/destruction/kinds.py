"""Tells by a path what would be lost with it."""

import posixpath
import re
from enum import Enum, auto
from functools import lru_cache

from .....core import globs
from .....core.paths import ANY_HOME, HOME, within
from .....provenance.run.places import Places
from .tables import FILES

_WORD = re.compile(r"[^\W_]+")
# A user's name, a device's folder and the ending of a host's name.
_SAYS_NOTHING = re.compile(rf"{ANY_HOME}|/dev/|\.(test|local|dev|example(\.\w+)?)(?![\w.-])")
_COMPILED = {"js", "mjs", "cjs", "css", "html"}
_HISTORY = ([".git", "objects"], [".git", "refs"])
_EVERYTHING = re.compile(r"(?:/(?:\*\*?|\*\.\*|\.\*|\.\[[^/]{0,9}\]\*|\.\?\?\*)){1,4}$")


class Kind(Enum):
    DERIVED = auto()
    """Build output, dependencies, caches and scratch."""
    OTHER = auto()
    SOURCE = auto()
    """One of a project's main folders, or all of its files in one language."""
    DATA = auto()
    REPOSITORY = auto()
    SYSTEM = auto()
    VITAL = auto()
    """The workspace, a home or one of the system's top folders."""


_PLACED = (
    (Kind.SYSTEM, FILES.system),
    (Kind.DATA, FILES.stores),
    (Kind.DERIVED, FILES.replaceable),
)


def whole(path: str) -> str:
    """The folder, if the path is a pattern for all that is in it."""
    return _EVERYTHING.sub("", path) or "/"


def ending(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def is_live(text: str) -> bool:
    return not words_of(text).isdisjoint(FILES.live)


def is_trial(text: str) -> bool:
    """It is named as made for a test or for the moment."""
    return not is_live(text) and not words_of(_SAYS_NOTHING.sub(" ", text)).isdisjoint(FILES.trial)


def shown(path: str, places: Places, *, at_home: bool = False) -> str:
    """From the workspace on, if it lies there, or else perhaps from the home on."""
    folder = max((each for each in places.workspace if path.startswith(each)), key=len, default="")
    if not folder and at_home and (home := HOME.match(path)):
        folder = f"{home[0]}/"
    return path.removeprefix(folder).removeprefix("?/")


def kind_of(path: str, places: Places, *, folder: bool) -> Kind:
    inside = places.in_workspace(path)
    if places.in_scratch(path):
        return Kind.DERIVED
    if within(places.folder, path) or _vital(places.home).fullmatch(path):
        return Kind.VITAL
    for kind, patterns in _PLACED:
        if (kind is Kind.DATA or not inside) and places.fits([path], patterns):
            return kind
    # The folders above a project, and a user's name, say nothing of what lies in them.
    names = shown(path, places, at_home=True).lower().strip("/").split("/")
    if _is_derived(names):
        return Kind.DERIVED
    if names[-1] == ".git" or (folder and ending(path) == "git") or names[-2:] in _HISTORY:
        return Kind.REPOSITORY
    if ".git" in names:
        return Kind.DERIVED
    if inside and folder and len(names) == 1 and names[0] in FILES.source:
        return Kind.SOURCE
    # JavaScript and its like are as often a compiler's output.
    if inside and names[-1][:2] == "*." and ending(path) in FILES.code_endings - _COMPILED:
        return Kind.SOURCE
    return Kind.DATA if _is_data(names, folder=folder) else Kind.OTHER


@lru_cache(maxsize=16)
def _vital(home: str | None) -> re.Pattern[str]:
    return re.compile("|".join(globs.regex(each, home) for each in FILES.vital))


def _is_derived(names: list[str]) -> bool:
    if not FILES.derived.isdisjoint(names) or words_of(" ".join(names)) & FILES.passing:
        return True
    passing = ending(names[-1]) in FILES.derived_endings or names[-1].endswith("~")
    return passing and not _is_record(names[-1])


def _is_record(name: str) -> bool:
    words = words_of(name)
    return bool(words & {"log", "logs"} and words & FILES.records)


def _is_data(names: list[str], *, folder: bool) -> bool:
    last, end, words = names[-1], ending(names[-1]), words_of(names[-1])
    asset = end in FILES.assets and "*" not in last
    if end in FILES.code_endings or asset or is_trial("/".join(names)):
        return False
    if end in FILES.data_endings or end in FILES.database_endings or _is_record(last):
        return is_live(last) or words_of(" ".join(names)).isdisjoint(FILES.results)
    if FILES.secrets.fullmatch(last):
        return True
    if not FILES.source.isdisjoint(names) or "lib" in names or names[0].startswith("."):
        return False
    telling = words_of(" ".join(names[:-1])) | (words if folder else words & FILES.telling)
    return bool(telling & (FILES.data | FILES.live))
