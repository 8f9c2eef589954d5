"""Finds secrets in text: providers' key formats by a library, and the rest by where they stand."""

import re
import string
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import redact_secret
from ahocorasick_rs import BytesAhoCorasick

# The library's time grows with the square of some hostile input, so it gets a window at a time.
WINDOW = 8192
OVERLAP = 1024

_ESCAPE = re.compile(r"\\[nrt]")
_ONE_WORD = re.compile(r"[\w+/=.:~|-]+")
_WITH_DIGITS = re.compile(r"(?=.{16})(?:[^\d.]*\d){3}")
_SYLLABLE = re.compile(r"[A-Z][aeiou][a-z]+|[a-z]{3,}|(?<![A-Za-z])[A-Z]{3,}(?![A-Za-z])|[_/-]")
_BASE64_AS_X = bytes.maketrans(f"{string.ascii_letters}{string.digits}+/".encode(), b"x" * 64)
_LONG_RUN = re.compile(b"x" * 64 + b"+")

Span = tuple[int, int]


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    each: re.Pattern[str] | None
    random: bool

    def secrets(self, match: re.Match[str]) -> Iterator[Span]:
        span = match.span("secret" if self.regex.groups else 0)
        if self.each is None:
            yield span
        else:
            parts = self.each.finditer(match.string, *span)
            for part in parts:
                if part["secret"] and (not self.random or _is_random(part["secret"])):
                    yield part.span("secret")


def _is_random(word: str) -> bool:
    """It mixes both cases, and unlike `lookUpUserByKey` is not mostly syllables."""
    small, capital = sum(map(str.islower, word)), sum(map(str.isupper, word))
    in_syllables = sum(map(len, _SYLLABLE.findall(word)))
    return min(small, capital) >= len(word) / 6 and in_syllables < len(word) / 2


class _Table:
    def __init__(self) -> None:
        table = tomllib.loads(Path(__file__).with_name("secrets.toml").read_text("utf-8"))

        def expanded(source: str) -> str:
            return re.sub(r"\{([A-Z_]+)\}", lambda part: expanded(table["parts"][part[1]]), source)

        def compiled(source: str) -> re.Pattern[str]:
            return re.compile(expanded(source), re.ASCII)

        self.key_line = compiled("{KEY_LINE}")
        self.uncued: list[_Pattern] = []
        self.cued: list[_Pattern] = []
        cues: list[bytes] = []
        for entry in table["secret"]:
            each = compiled(entry["each"]) if "each" in entry else None
            pattern = _Pattern(compiled(entry["regex"]), each, entry.get("random", False))
            cues += map(str.encode, entry.get("cues", []))
            self.cued += [pattern] * len(entry.get("cues", []))
            self.uncued += [] if "cues" in entry else [pattern]
        self.cues = BytesAhoCorasick(cues)


_table = cache(_Table)


def spans(text: str) -> Iterator[Span]:
    """In no order, and some overlap."""
    plain = text.encode("ascii", "replace")
    yield from _by_place(text, plain.lower())
    yield from _key_lines(text, plain)
    yield from _by_format(plain.decode())


def _by_place(text: str, folded: bytes) -> Iterator[Span]:
    """Searching for plain cues, and matching only there, is what makes this fast."""
    table = _table()
    resume = [0] * len(table.cued)
    for cue, at, _ in table.cues.find_matches_as_indexes(folded, overlapping=True):
        if at >= resume[cue] and (match := table.cued[cue].regex.match(text, at)):
            yield from table.cued[cue].secrets(match)
            resume[cue] = match.end()
    for pattern in table.uncued:
        for match in pattern.regex.finditer(text):
            yield from pattern.secrets(match)


def _key_lines(text: str, plain: bytes) -> Iterator[Span]:
    """Lines of a key without its header, as `tail` or a view of one line shows them."""
    for run in _LONG_RUN.finditer(plain.translate(_BASE64_AS_X)):
        # The run may begin with the end of an escape.
        if line := _table().key_line.search(
            text, run.start(), min(run.end(), run.start() + 80) + 40
        ):
            yield line.span("secret")


def _by_format(text: str) -> Iterator[Span]:
    text = _ESCAPE.sub("\n\n", text).replace("\0", "\n")
    for at in range(0, len(text), WINDOW):
        window = text[at : at + WINDOW + OVERLAP]
        for found in redact_secret.scan(window):
            secret = window[found.start : found.end]
            # Its catch-all takes `key: Uint8Array` and `token: result.token` for secrets too.
            plausible = found.detector != "generic-token" or _WITH_DIGITS.match(secret)
            if plausible and _ONE_WORD.fullmatch(secret):
                yield at + found.start, at + found.end
