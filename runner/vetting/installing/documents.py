"""Reads a target's package files, which may be damaged or have any shape."""

import json
import posixpath
import tomllib
from collections.abc import Iterator
from typing import cast

from ..target import MAX_TEXT, VENDORED, Target

MOST_DOTS = 200

Table = dict[str, object]


def is_own(file: str) -> bool:
    return VENDORED.isdisjoint(file.split("/"))


def is_installed(target: Target) -> bool:
    """npm has put it where it lies, built and with all that it needs."""
    return "/node_modules/" in target.root


def named(target: Target, name: str) -> list[str]:
    """The files of that name, the nearest to the top first."""
    found = (file for file in target.files if posixpath.basename(file) == name)
    return sorted(found, key=lambda file: (not is_own(file), file.count("/"), file))


def own_named(target: Target, name: str) -> list[str]:
    return [file for file in named(target, name) if is_own(file)]


def beside(file: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), name))


def folder_of(target: Target, file: str) -> str:
    """As a trial sees it."""
    return posixpath.dirname(target.inside(file))


def text_of(target: Target, file: str) -> str:
    """Empty if there is no such file, or it is too large."""
    if file not in target.files or (target.folder / file).stat().st_size > MAX_TEXT:
        return ""
    text = target.texts.get(file)
    return text.content if text else target.read(file).decode("utf-8-sig", "replace")


def document(target: Target, file: str) -> Table:
    return parsed(text_of(target, file), toml=file.endswith(".toml"))


def parsed(text: str, *, toml: bool = False) -> Table:
    # tomllib takes quadratic time over a dotted key.
    if toml and any(line.count(".") > MOST_DOTS for line in text.split("\n")):
        return {}
    try:
        return table(tomllib.loads(text) if toml else json.loads(text))
    except (ValueError, RecursionError):
        return {}


def is_past_reading(target: Target, file: str) -> bool:
    """It may be JSON that npm takes, but is too large or too deep to be read here."""
    try:
        json.loads(text_of(target, file))
    except json.JSONDecodeError:
        return (target.folder / file).stat().st_size > MAX_TEXT
    except (ValueError, RecursionError):
        return True
    return False


def at(value: object, *keys: str) -> object:
    for key in keys:
        value = cast(Table, value).get(key) if isinstance(value, dict) else None
    return value


def table(value: object, *keys: str) -> Table:
    found = at(value, *keys)
    return cast(Table, found) if isinstance(found, dict) else {}


def items(value: object, *keys: str) -> list[object]:
    found = at(value, *keys)
    return cast(list[object], found) if isinstance(found, list) else [found]


def strings(value: object, *keys: str) -> list[str]:
    """Of a list, or one that stands alone."""
    return [each for each in items(value, *keys) if isinstance(each, str)]


def pairs(value: object, *keys: str) -> Iterator[tuple[str, str]]:
    return ((key, each) for key, each in table(value, *keys).items() if isinstance(each, str))


def line_of(text: str, part: str) -> int | None:
    found = text.find(part)
    return text.count("\n", 0, found) + 1 if found >= 0 else None
