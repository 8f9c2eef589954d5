"""What a target is called."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ....core.errors import InputError
from ....core.text import decoded
from .settings import read_document

FRONT_MATTER = 1 << 16

_NAME = re.compile(r"--- *\n(?:(?!---).*\n){0,99}?name: *[\"']?([\w.-]{1,64})[\"' \t]*\n")
_GENERIC = frozenset({"server", "index", "main", "cli", "app", "dist", "build", "src", "run"})


def skill_name(entry: Path, folder: Path) -> str:
    with entry.open("rb") as file:
        named = _NAME.match(decoded(iter([file.read(FRONT_MATTER)])).read())
    return plain(named[1] if named else folder.name)


def plugin_name(folder: Path, entry: str) -> str:
    """One whose manifest is broken is still tried."""
    try:
        name = read_document(folder / entry).get("name") if entry else None
    except InputError:
        name = None
    return plain(name if isinstance(name, str) else folder.name)


def plain(name: str) -> str:
    """As it can stand in a path, a task's name and a shell command."""
    return re.sub(r"[^\w.-]+", "-", name)[:64].strip("-.") or "unnamed"


def server_name(words: Sequence[str]) -> str:
    """After its package or script; a file such as `dist/index.js` is named after its folder."""
    named = [word for word in words[1:] if not word.startswith("-") and word != "run"]
    word = named[0] if named and not os.path.isfile(words[0]) else words[0]
    interpreted = [each for each in named if os.path.isfile(each)]
    word = os.path.abspath(interpreted[0]) if interpreted else re.sub(r"(?<=.)[@=][^/]*$", "", word)
    stems = (Path(part).stem for part in reversed(word.split("/")))
    return plain(next((stem for stem in stems if stem and stem not in _GENERIC), "server"))
