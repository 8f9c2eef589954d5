"""Where spoor keeps things."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def home() -> Path:
    """The store: the managed database and the evidence."""
    return _folder("SPOOR_HOME") or user_data_path("agentspoor")


def cache() -> Path:
    """Downloads and built images, all of which can be made again."""
    return _folder("SPOOR_CACHE") or user_cache_path("agentspoor")


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
