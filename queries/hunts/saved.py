"""Saved hunts are `.cypher` files: those built in, and those in SPOOR_HOME/hunts."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.errors import InputError, hint
from ...core.home import home
from ...core.text import as_text, read_text
from ...graph.gate_text import MAX_CHARACTERS, parameters_of
from ...graph.procedures import FOLDER, Procedure, parse
from ..answers import Answer

NAME = r"\w[\w.-]*"
BUILT_IN = FOLDER / "hunts"
UNNAMED = "the query"

_DEFAULT = re.compile(r"(.*?)\s*\(default: (.*)\)")
_TOPIC = re.compile(r"^//\s*Topic: *(.*\S)", re.MULTILINE)


class QueryParameter(Answer):
    """A value that a saved query takes."""

    name: str
    meaning: str
    required: bool
    default: Any = None


class SavedQuery(Answer):
    """A saved hunt or a procedure."""

    name: str
    title: str
    """The question that it answers."""
    topic: str | None
    parameters: list[QueryParameter]
    cypher: str
    built_in: bool

    def arguments(self, given: Mapping[str, object]) -> dict[str, object]:
        names = [parameter.name for parameter in self.parameters]
        if unknown := [name for name in given if name not in names]:
            takes = ", ".join(names) or "none"
            raise InputError(f"{self.name} has no parameter {unknown[0]!r}; it takes {takes}")
        for parameter in self.parameters:
            if parameter.required and parameter.name not in given:
                meaning = parameter.meaning and f": {parameter.meaning}"
                raise InputError(f"{self.name} needs the parameter {parameter.name}{meaning}")
        return {each.name: given.get(each.name, each.default) for each in self.parameters}


def user_folder() -> Path:
    return home() / "hunts"


def hunt_files() -> dict[str, Path]:
    """By name. A user's hunt replaces a built-in one of the same name."""
    paths = (path for folder in (BUILT_IN, user_folder()) for path in folder.glob("*.cypher"))
    return {path.stem: path for path in paths if not path.name.startswith(".")}


def find_hunt(name: str) -> SavedQuery:
    files = hunt_files()
    if name not in files:
        advice = hint(name, sorted(files)) or " See `spoor hunt --list`."
        raise InputError(f"there is no saved hunt {name!r}.{advice}")
    return read_hunt(files[name])


def read_hunt(path: Path) -> SavedQuery:
    if path.parent == user_folder() and not re.fullmatch(NAME, path.stem):
        raise InputError("a hunt's name takes letters, digits and _.- characters", file=path)
    too_long = f"a query takes at most {MAX_CHARACTERS:,} characters"
    return _from_text(path.stem, read_text(path, 4 * MAX_CHARACTERS, too_long), path)


def parse_hunt(name: str, content: bytes, file: object) -> SavedQuery:
    return _from_text(name, as_text(content, file), file)


def _from_text(name: str, text: str, file: object) -> SavedQuery:
    try:
        found = described(parse(name, text.lstrip()), built_in=file == BUILT_IN / f"{name}.cypher")
    except json.JSONDecodeError as error:
        line = text[: text.find(f"(default: {error.doc}")].count("\n") + 1
        cause = f'the default {error.doc} is not JSON, such as 5, "text" or null'
        raise InputError(cause, file=file, line=line) from None
    return found.model_copy(update={"cypher": text})


def described(procedure: Procedure, *, built_in: bool) -> SavedQuery:
    meanings = procedure.parameters
    names = dict.fromkeys([*meanings, *parameters_of(procedure.text)])
    topic = _TOPIC.search(procedure.text)
    return SavedQuery(
        name=procedure.name,
        title=procedure.question,
        topic=topic and topic[1],
        parameters=[_parameter(name, meanings.get(name, "")) for name in names],
        cypher=procedure.text,
        built_in=built_in,
    )


def _parameter(name: str, meaning: str) -> QueryParameter:
    if optional := _DEFAULT.fullmatch(meaning):
        default = json.loads(optional[2])
        return QueryParameter(name=name, meaning=optional[1], required=False, default=default)
    return QueryParameter(name=name, meaning=meaning, required=True)
