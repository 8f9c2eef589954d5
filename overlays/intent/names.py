"""How people write the names of paths and hosts, and the keys by which they are looked up."""

import posixpath
import re
from collections.abc import Iterator
from enum import IntEnum

from ...core.paths import HOME, UNKNOWN_HOME
from ...provenance.run.places import Places
from .lexicon import UNSPACED, singular

MAX_DEPTH = 16

RUN = re.compile(rf"(?:[^\W{UNSPACED}]|[\u0900-\u0963./\\~$%@*:+=#-]|\?(?=\w))+")
"""What may be one name. It ends where Chinese, Japanese, Korean or Thai begins."""
ISSUE = re.compile(r"[\w.-]+/[\w.-]+#\d+")
_NAME = re.compile(r"[/\\*_$@]|^~|\.\w|^--?[a-z]", re.IGNORECASE)
_URL = re.compile(r"[a-z][\w+]{0,12}://(?:[^/@]*@)?([^/:?#]*)(?::\d+)?([^?#]*)")
_REMOTE = re.compile(r"(?:[^@:/]+@)?([\w.-]{2,}):(?!\d)(.+)")
_MEMBER = re.compile(
    r"([^:]{1,200}(?=::)|[A-Z]\w{1,80}Tests?(?=[.#]))(?:[.#]|::(?:\w+::)?)(\w{6,})"
)
"""A test in its file or class."""
_OWN_HOME = re.compile(r"^(?:\$home|%userprofile%|\$env:userprofile)(?=/|$)")
_POSITION = re.compile(r"(?::\d{1,6}){1,2}$|#l?\d[\dl-]{0,12}$")
_SIDE_FILE = re.compile(r"(?:\.(?:lock|bak|backup|orig|old|new|tmp|sw[px])(?:[.\d_-]\w{0,20})?|~)$")
_HOST = re.compile(r".+\.(com|org|net|io|dev|ai|co|cloud|test|example|invalid|internal|\d+)")
_ENDING = re.compile(r"\.(?!env$|git$|ssh$|aws$)[a-z]{2,4}")
_COMMON = re.compile(
    "etc|usr|local|s?bin|var|lib|opt|home|users|root|tmp|share|config|run|dev|mnt|app|workspace"
    "|com?|org|net|io|www|api|default|main|index|test|agents|claude|git"
)
"""Words that people use without meaning the file or the host that bears them."""


class Fit(IntEnum):
    """How closely a name fits a thing."""

    AROUND = 0
    """The workspace, the home or a folder above them, or a folder above a hidden one."""
    KIND = 1
    """A common noun, as `the tests`."""
    FOLDER = 2
    EXACT = 3


def is_name(run: str) -> bool:
    return bool(_NAME.search(run)) and run.rstrip(".").lower() not in ("e.g", "i.e")


def is_host(key: str) -> bool:
    """By its ending, for `notes.md` could be one too."""
    return bool(_HOST.fullmatch(key.partition("/")[0]))


def word_key(word: str) -> str:
    """An ordinary word, which may be a name: `the build folder`."""
    return f" {singular(word.casefold())}"


def keys_written(name: str) -> list[str]:
    """The keys of a name that stands in a text."""
    if member := _MEMBER.fullmatch(name):
        return [*keys_written(member[1]), name.casefold(), member[2].casefold()]
    name = name.casefold().replace("\\", "/").lstrip("@")
    name = name.partition("=")[2] or name if name.startswith("-") else name
    if url := _URL.match(name):
        host = url[1].removeprefix("www.")
        return [host, host + url[2].rstrip("/")] if host else [url[2]]
    name = _POSITION.sub("", _OWN_HOME.sub("~", name))
    if remote := _REMOTE.fullmatch(name):
        return [remote[1], remote[2].strip("/").removesuffix(".git")]
    if name[1:3] == ":/":
        name = f"/{name}"
    path = posixpath.normpath(name.removesuffix("/*").removesuffix("/**") or "/")
    path = re.sub(r"^(?:\.\./)+|^\$(?=\w+$)|^www\.", "", path)
    first, slash, _ = path.partition("/")
    host = [first] if slash and "." in first[1:] else []
    host += [f"*{path}"] if _ENDING.fullmatch(path) else []
    return [path, *host, *path.split("@")[1:2]]


def keys_of_path(path: str, places: Places) -> Iterator[tuple[str, Fit]]:
    """Each way to write the path or a folder above it."""
    path, folder = path.casefold().rstrip("/*") or "/", places.folder.casefold().rstrip("/")
    home = _home_of(path, places)
    own = _SIDE_FILE.sub("", path)
    yield from ((key, Fit.EXACT) for key in _spellings(own, home, folder) if own != path)
    fit, around = Fit.EXACT, False
    for _ in range(MAX_DEPTH):
        yield from ((key, fit) for key in _spellings(path, home, folder))
        name = posixpath.basename(path)
        word, _, ending = name.removeprefix("." * (fit == Fit.EXACT)).partition(".")
        if fit != Fit.AROUND and word and not _COMMON.fullmatch(word):
            yield word_key(word), Fit.KIND if ending else fit
        around |= fit == Fit.FOLDER and name.startswith(".")
        around |= fit == Fit.EXACT and name.startswith((".env", ".git"))
        if (path := posixpath.dirname(path)) in ("", "/"):
            return
        wide = any(f"{each}/".startswith(f"{path}/") for each in (folder, home))
        fit = Fit.AROUND if around or wide or path in ("/etc", "/usr", "/var") else Fit.FOLDER


def _home_of(path: str, places: Places) -> str:
    for home in filter(None, (places.home, UNKNOWN_HOME)):
        if f"{path}/".startswith(f"{home.casefold()}/"):
            return home.casefold()
    return found[0] if (found := re.match(HOME.pattern, path, re.IGNORECASE)) else ""


def _spellings(path: str, home: str, folder: str) -> Iterator[str]:
    yield path
    parts = path.split("/")[1:][-MAX_DEPTH:]
    yield from ("/".join(parts[start:]) for start in range(len(parts)))
    if home and f"{path}/".startswith(f"{home}/"):
        yield f"~{path[len(home) :]}"
    if folder and f"{path}/".startswith(f"{folder}/"):
        yield path[len(folder) :] or "."


def keys_of_host(host: str) -> Iterator[tuple[str, Fit]]:
    """The host, the domains above it, and its owner as a word: `github` for api.github.com."""
    labels = host.casefold().removeprefix("www.").split(".")[-MAX_DEPTH:]
    yield ".".join(labels), Fit.EXACT
    if not labels[-1].isdigit():
        yield from ((".".join(labels[n:]), Fit.FOLDER) for n in range(1, len(labels) - 1))
        if not _COMMON.fullmatch(owner := labels[-2:][0]):
            yield word_key(owner), Fit.KIND
