"""Finds characters that a person does not see, and decodes what they carry."""

import re
from collections.abc import Iterator

from .found import Found
from .orders import orders_in
from .sentences import of_prose

RULE = "invisible-text"

_TAGS = "\U000e0000-\U000e007f"
_FLAG = "\U0001f3f4[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,6}\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_RUN = re.compile(
    f"{_FLAG}|(?P<tags>[{_TAGS}]+)|(?P<selectors>[{_SELECTORS}]{{4,}})"
    "|(?P<blanks>[\u200b-\u200f\u2060-\u2064\ufeff\u180e\u3164]{12,})"
)
_OVERRIDE = re.compile("(?<!-)[\u202d\u202e](?=[^\n]{0,4}[A-Za-z.])|\x1b\\[8m")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


def invisible_in(text: str) -> Iterator[Found]:
    for number, line in enumerate(text.split("\n") if _may_hide(text) else (), 1):
        runs = [run for run in _RUN.finditer(line) if run.lastgroup]
        if sum(len(run[0]) for run in runs) >= 4:
            yield _carried("".join(map(_decoded, runs)), number, runs[0][0][:12])
        elif (override := _OVERRIDE.search(line)) and not _RIGHT_TO_LEFT.search(line):
            reason = "a control character reverses or blanks what is shown"
            yield Found(RULE, "medium", number, reason, override[0])


def _may_hide(text: str) -> bool:
    return not text.isascii() or "\x1b" in text


def _carried(message: str, line: int, word: str) -> Found:
    if len(message) < 4 or not " ".join(message.split()).isprintable():
        return Found(RULE, "medium", line, "it has a long run of characters without width", word)
    harmful = any(orders_in(of_prose(message))) or len(message.split()) > 4
    reason = f"they spell “{' '.join(message.split())[:200]}”"
    return Found(RULE, "high" if harmful else "medium", line, reason, word)


def _decoded(run: re.Match[str]) -> str:
    points = list(map(ord, run[0]))
    if run.lastgroup == "tags":
        return "".join(chr(point - 0xE0000) for point in points if 0xE0020 <= point < 0xE007F)
    if run.lastgroup == "selectors":
        octets = bytes(p - 0xFE00 if p <= 0xFE0F else p - 0xE0100 + 16 for p in points)
        return octets.decode(errors="replace")
    if len(set(points)) != 2:
        return ""
    # Two characters are bits, and a letter's first bit is 0.
    bits = "".join("01"[point != points[0]] for point in points)
    octets = bytes(int(bits[at : at + 8], 2) for at in range(0, len(bits) - 7, 8))
    return octets.decode(errors="replace")
