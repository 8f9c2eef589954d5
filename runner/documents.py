"""Reads a small TOML or JSON file, as people save it, into a model."""

import json
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ..core.errors import InputError
from ..ingest.source import Source

LARGEST_BYTES = 8 << 20

Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path, model: type[Model]) -> Model:
    try:
        return _checked(tomllib.loads(read_text(path)), model, path)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", file=path) from None
    except (RecursionError, ValueError):
        raise InputError("nested too deeply, or holds too long a number", file=path) from None


def read_json(path: Path, model: type[Model]) -> Model:
    try:
        return _checked(json.loads(read_text(path)), model, path)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", file=path, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("nested too deeply, or holds too long a number", file=path) from None


def read_text(path: Path) -> str:
    damage: list[str] = []
    with Source(path, path.name).open(damage) as file:
        data = file.read(LARGEST_BYTES + 1)
    if damage:
        raise InputError(damage[0], file=path)
    if len(data) > LARGEST_BYTES:
        raise InputError(f"larger than {LARGEST_BYTES >> 20} MiB", file=path)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("not UTF-8 text", file=path, line=line) from None


def _checked(document: object, model: type[Model], path: Path) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
        cause = cause.removeprefix("Value error, ")
        raise InputError(f"{key}: {cause}" if key else cause, file=path) from None
