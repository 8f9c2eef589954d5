"""Spells a text that fits a regular expression, which is parsed and never run."""

import importlib
import string
from typing import Any

MAX_PATTERN = 500
MAX_LENGTH = 500

_parser: Any = importlib.import_module("re._parser")
_CATEGORIES = {"DIGIT": "1", "SPACE": " ", "NOT_WORD": "-"}


def fitting(pattern: str, shortest: int = 0) -> str | None:
    # Python warns of what may become a nested set, and lacks JavaScript's named groups.
    if len(pattern) > MAX_PATTERN or any(
        twin in pattern for twin in ("[[", "--", "&&", "~~", "||")
    ):
        return None
    try:
        parsed = _parser.parse(pattern.replace("(?<", "(?P<"))
    except (_parser.error, RecursionError, OverflowError):
        return None
    least = _spell(parsed, 1)
    return least if len(least) >= shortest else _spell(parsed, 1 + shortest - len(least))


def _spell(parts: Any, repeats: int) -> str:
    return "".join(_part(str(kind), value, repeats) for kind, value in parts)[:MAX_LENGTH]


def _part(kind: str, value: Any, repeats: int) -> str:
    match kind:
        case "LITERAL":
            return chr(value).encode(errors="replace").decode()
        case "RANGE":
            return _part("LITERAL", value[0], 1)
        case "CATEGORY":
            return _CATEGORIES.get(str(value).removeprefix("CATEGORY_"), "a")
        case "ANY" | "NOT_LITERAL":
            return "b" if value == ord("a") else "a"
        case "IN" if str(value[0][0]) == "NEGATE":
            barred = _spell(value[1:], 1)
            return next((letter for letter in string.ascii_lowercase if letter not in barred), "0")
        case "IN":
            return _spell(value[:1], 1)
        case "BRANCH":
            return _spell(value[1][0], repeats)
        case "SUBPATTERN":
            return _spell(value[3], repeats)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, parts = value
            return _spell(parts, repeats) * min(max(least, repeats), most, MAX_LENGTH)
        case _:
            return ""
