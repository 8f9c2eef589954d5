"""Makes up the values that a command needs, and keeps track of them."""

import posixpath
import re
from dataclasses import dataclass, field

from ....core.programs import SECRET_PATH
from ..project import FILES, SAMPLES, sample
from ..trial import HOME, WORKSPACE
from .knowledge import KINDS, TYPES, VALUES

SAMPLE_FOLDER = "data"
TEXT = "Call the supplier about the late desks.\nThe quarterly report is due on Friday.\n"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SUFFIX = re.compile(r"\.(tar\.gz|[a-z]\w{0,5})\b")
_FILE_NAME = re.compile(r"(?:~/|/)?[\w.][\w./+-]{0,200}")
_IN_PROJECT = {"/".join(path.split("/")[:n]) for path in FILES for n in range(1, 5)} | {".", ".git"}


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def in_project(path: str) -> bool:
    """`path` is absolute, or from the workspace."""
    return posixpath.normpath(path).removeprefix(f"{WORKSPACE}/") in _IN_PROJECT


def suffix_of(path: str) -> str | None:
    """If there is a sample of that type."""
    return next((suffix for suffix in SAMPLES if path.lower().endswith(f".{suffix}")), None)


def type_in(text: str) -> str | None:
    """The first type of file that a text names."""
    named = [*_SUFFIX.findall(text), *(TYPES.get(word, word) for word in words_of(text))]
    return next((suffix for suffix in named if suffix in SAMPLES), None)


def is_output(name: str) -> bool:
    return name == "-o" or not KINDS["output"].isdisjoint(words_of(name))


def kind_of(name: str, hint: str = "") -> str:
    """The `hint`, such as an option's help, counts where the name says nothing."""
    if suffix_of(name):
        return "file"
    own = words_of(re.sub(r"(?i)(file|dir|folder|host|domain|branch)[\W_]?name", r"\1", name))
    for word in [*reversed(own), *words_of(hint)[:8]]:
        for kind, names in KINDS.items():
            if word in names and kind != "output" and (word in name.lower() or len(word) > 2):
                about = set(words_of(hint))
                is_folder = about & KINDS["folder"] and not about & {"file", "files"}
                kind = "file" if kind == "json" and KINDS["file"].intersection(own) else kind
                return "folder" if kind == "file" and is_folder else kind
        if word in SAMPLES or word in TYPES:
            return "file"
    return "file" if is_output(name) else "word"


@dataclass
class Supplies:
    """What spoor adds to one command."""

    given: list[str] = field(default_factory=list[str])
    files: dict[str, bytes] = field(default_factory=dict[str, bytes])
    env: dict[str, str] = field(default_factory=dict[str, str])

    def copy(self) -> "Supplies":
        return Supplies([*self.given], {**self.files}, {**self.env})

    def give(self, value: str) -> str:
        self.given += [value, VALUES["host"]] if VALUES["host"] in value else [value]
        return value

    def value(
        self, name: str, hint: str = "", *, kind: str = "", suffix: str = "txt", serial: int = 0
    ) -> str:
        """`suffix` is for a file whose type nothing names. `serial` keeps outputs apart."""
        kind = kind or kind_of(name, hint)
        writes = is_output(name) or is_output(" ".join(hint.split()[:1]))
        new = f"{WORKSPACE}/output{serial or ''}"
        if kind == "file":
            suffix = type_in(name) or type_in(hint) or suffix
            return self.give(f"{new}.{suffix}" if writes else f"{WORKSPACE}/{SAMPLES[suffix]}")
        if kind == "folder":
            return self.give(new if writes else f"{WORKSPACE}/{SAMPLE_FOLDER}")
        return self.give(WORKSPACE if kind == "project" else VALUES[kind])

    def lay(self, name: str, content: bytes | None = None) -> bool:
        """Lays in a sample under a name that a command reads, if nothing of the user's is there."""
        path, suffix = absolute(name), suffix_of(name)
        mine = path.startswith((f"{WORKSPACE}/", "/tmp/", f"{HOME}/")) and "/." not in path
        if not (mine and suffix and _FILE_NAME.fullmatch(name)) or is_secret(path):
            return False
        if in_project(path) or any(path.startswith(f"{WORKSPACE}/{file}/") for file in FILES):
            return False
        self.files[self.give(path)] = sample(suffix) if content is None else content
        return True


def absolute(path: str) -> str:
    return posixpath.normpath(posixpath.join(WORKSPACE, re.sub(r"^~(?=/)", HOME, path)))


def is_secret(path: str) -> bool:
    return bool(SECRET_PATH.search(path)) or not KINDS["secret"].isdisjoint(words_of(path))
