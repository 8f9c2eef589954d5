"""Makes values fit for Neo4j, which takes only valid Unicode and signed 64-bit integers."""

import re
from collections.abc import Iterable
from typing import Any

MAX_NAME = 2000
"""Characters of a path that are kept; an index entry holds about 8 kB."""

_LARGEST = 2**63 - 1
# JSON can spell these. The other surrogates stand for bytes that are not UTF-8.
_HALF_A_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def storable(text: str) -> str:
    """A path may hold any byte. One that is not UTF-8 is spelled `\\xNN`."""
    return text if text.isascii() else as_bytes(text).decode(errors="backslashreplace")


def as_bytes(text: str, errors: str = "backslashreplace") -> bytes:
    """The bytes that the text was read from. `errors` is for text with half a surrogate pair."""
    return text.encode(errors=errors if _HALF_A_PAIR.search(text) else "surrogateescape")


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
