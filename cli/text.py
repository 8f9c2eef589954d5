"""Recorded text is hostile: it reaches the terminal only through here."""

from ..core.escaping import visible


def printable(text: str, limit: int | None = None) -> str:
    """One line with controls, escapes and direction marks spelled out, cut to `limit`."""
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    return visible(text)
