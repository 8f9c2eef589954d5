"""The table in words.toml, compiled."""

import re
import tomllib
from functools import cache
from pathlib import Path

_TABLE = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


@cache
def pattern(key: str) -> re.Pattern[str]:
    return re.compile(_TABLE[key], re.VERBOSE)


def found(key: str, text: str) -> list[str]:
    """Of each match, the group that took part in it."""
    return [match[match.lastindex or 0] for match in pattern(key).finditer(text)]
