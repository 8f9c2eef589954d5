"""The table in words.toml, compiled as it is needed."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ....core.vocabulary import Severity

_NAME = re.compile(r"(?<!\\)\{([a-z_]+)\}")
_BREAK = re.compile(r"\n *")


class Order(NamedTuple):
    """words.toml explains the fields."""

    rule: str
    severity: Severity
    says: str
    verbs: str = ""
    senses: str = ""
    object: str = ""
    phrase: str = ""
    command: str = ""
    unless: str = ""
    job: str = ""
    cue: str = ""
    needs: str = ""
    topic: str = ""
    close: Mapping[str, int] = {}
    near: Mapping[str, int] = {}


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


@cache
def orders() -> list[Order]:
    return [Order(**order) for order in _table()["order"]]


def expanded(expression: str) -> str:
    signs = _table()["signs"]
    return _NAME.sub(lambda name: f"(?:{expanded(signs[name[1]])})", _BREAK.sub("", expression))


@cache
def pattern(expression: str) -> re.Pattern[str]:
    return re.compile(expanded(expression))


@cache
def sign(name: str) -> re.Pattern[str]:
    return pattern(_table()["signs"][name])
