"""Spells out the characters with which recorded text could steer a terminal or break a format."""

from collections.abc import Callable


def _as_in_python(character: str) -> str:
    return ascii(character)[1:-1]


def visible(
    text: str,
    keep: str = "",
    *,
    harmless: Callable[[str], bool] = str.isprintable,
    spell: Callable[[str], str] = _as_in_python,
) -> str:
    """Controls, escapes and direction marks read `\\x1b` or `\\u202e`, except for those in `keep`.

    `harmless` may let more characters pass than the printable ones.
    """
    if text.isprintable():
        return text
    return "".join(c if harmless(c) or c in keep else spell(c) for c in text)
