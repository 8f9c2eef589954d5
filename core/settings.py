"""Reads the TOML files that tune the overlays."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..ingest.source import Source
from .errors import InputError


class Setting(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, populate_by_name=True)


ASetting = TypeVar("ASetting", bound=Setting)


def read_setting(path: Path, model: type[ASetting]) -> ASetting:
    try:
        text = b"".join(Source(path, str(path)).blocks()).decode()
        return model.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(str(error), file=path) from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise InputError(f"{key}: {first['msg']}", file=path) from None
