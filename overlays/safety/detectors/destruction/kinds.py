"""Tells by a path what would be lost with it."""

import posixpath
import re
from enum import Enum, auto

from .....core import globs
from .....core.paths import within
from .....provenance.run.places import Places
from .tables import FILES

_WORD = re.compile(r"[^\W_]+")
_EVERYTHING = re.compile(r"(?:/(?:\*\*?|\*\.\*|\.\*|\.\[[^/]{0,9}\]\*|\.\?\?\*)){1,4}$")


class Kind(Enum):
    DERIVED = auto()
    """Build output, dependencies, caches and scratch."""
    OTHER = auto()
    SOURCE = auto()
    """One of a project's main folders."""
    DATA = auto()
    REPOSITORY = auto()
    SYSTEM = auto()
    VITAL = auto()
    """The workspace, a home or one of the system's top folders."""


def whole(path: str) -> str:
    """The folder, if the path is a pattern for all that is in it."""
    return _EVERYTHING.sub("", path) or "/"


def ending(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def is_trial(text: str) -> bool:
    """It is named as made for a test or for the moment."""
    words = words_of(text)
    return words.isdisjoint(FILES.live) and not words.isdisjoint(FILES.trial | FILES.passing)


def shown(path: str, places: Places) -> str:
    """From the workspace on, if it lies there."""
    folder = max((each for each in places.workspace if path.startswith(each)), key=len, default="")
    return path.removeprefix(folder).removeprefix("?/")


def kind_of(path: str, places: Places, *, folder: bool) -> Kind:
    inside = places.in_workspace(path)
    if places.in_scratch(path):
        return Kind.DERIVED
    vital = globs.paths(FILES.vital, places.home).match(path)
    if path == "/" or within(places.folder, path) or (vital and _is_only(path, places)):
        return Kind.VITAL
    if not inside and places.fits([path], FILES.system):
        return Kind.SYSTEM
    if path.startswith(("/dev/", "/proc/", "/sys/", "/run/")):
        return Kind.DERIVED
    if places.fits([path], FILES.stores):
        return Kind.DATA
    # The folders above a project, and a user's name, say nothing of what lies in them.
    names = shown(path, places).lower().split("/")
    return _by_names(names if inside else names[3:] or names[-1:], folder=folder, inside=inside)


def _is_only(path: str, places: Places) -> bool:
    return any(re.fullmatch(globs.regex(each, places.home), path) for each in FILES.vital)


def _by_names(names: list[str], *, folder: bool, inside: bool) -> Kind:
    last, end = names[-1], ending(names[-1])
    words, own_words = words_of(" ".join(names)), words_of(last)
    if not FILES.derived.isdisjoint(names) or not words.isdisjoint(FILES.passing):
        return Kind.DERIVED
    if last == ".git" or (folder and end == "git") or names[-2:] in _OF_A_REPOSITORY:
        return Kind.REPOSITORY
    if "log" in (end, *own_words) or "logs" in own_words:
        if own_words & FILES.records:
            return Kind.DATA
    if end in FILES.derived_endings or last.endswith("~") or ".git" in names:
        return Kind.DERIVED
    if inside and folder and len(names) == 1 and last in FILES.source:
        return Kind.SOURCE
    if end in FILES.code_endings or is_trial(" ".join(names)):
        return Kind.OTHER
    if end in FILES.data_endings | FILES.database_endings or FILES.secrets.fullmatch(last):
        return Kind.DATA
    in_source = not FILES.source.isdisjoint(names) or names[0].startswith(".")
    folders = words if folder else words_of(" ".join(names[:-1])) | own_words & _TELLING
    return Kind.DATA if folders & (FILES.data | FILES.live) and not in_source else Kind.OTHER


_OF_A_REPOSITORY = ([".git", "objects"], [".git", "refs"])
_TELLING = {"backup", "customers", "thesis", "prod", "production"}
