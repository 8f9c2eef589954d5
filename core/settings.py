"""Reads the TOML files that describe harnesses and tune the overlays."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import InputError
from .text import read_text
from .validation import first_error

MAX_SETTING = 64 << 20


class Setting(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, populate_by_name=True)


ASetting = TypeVar("ASetting", bound=Setting)


def read_setting(path: Path, model: type[ASetting]) -> ASetting:
    try:
        return model.model_validate(tomllib.loads(read_text(path, MAX_SETTING)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(str(error), file=path) from None
    except ValidationError as error:
        raise InputError(str(first_error(error)), file=path) from None
