"""Makes values fit for Neo4j, which takes only valid Unicode and signed 64-bit integers."""

from collections.abc import Iterable
from typing import Any

MAX_NAME = 2000
"""Characters of a path that are kept; an index entry holds about 8 kB."""

_LARGEST = 2**63 - 1


def storable(text: str) -> str:
    """A path may hold any byte. One that is not UTF-8 is spelled `\\xNN`."""
    if text.isascii():
        return text
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:
        return text.encode(errors="backslashreplace").decode()


def stored(properties: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Without the properties that are None."""
    return {name: fit(value) for name, value in properties if value is not None}


def fit(value: Any) -> Any:
    """Text, a number or a list of them. Maps are left to whoever builds them."""
    kind: object = value.__class__
    if kind is str:
        return value if value.isascii() else storable(value)
    if kind is int:
        return value if -_LARGEST <= value <= _LARGEST else _LARGEST * (1 if value > 0 else -1)
    return [fit(item) for item in value] if kind is list else value
