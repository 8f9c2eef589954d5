"""Reads a TOML table of regular expressions."""

import re
import tomllib
from functools import cache
from pathlib import Path


class Patterns:
    """A key holds a list of choices, in which `<key>` stands for another. Case does not count."""

    def __init__(self, path: Path) -> None:
        self._read = cache(lambda: tomllib.loads(path.read_text("utf-8")))
        self._compiled: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, key: str) -> re.Pattern[str]:
        if key not in self._compiled:
            self._compiled[key] = re.compile(self._source(key), re.IGNORECASE | re.MULTILINE)
        return self._compiled[key]

    def _source(self, key: str) -> str:
        choices = "|".join(self._read()[key])
        return re.sub(r"(?<!\?P)<([a-z_]+)>", self._inner, f"(?:{choices})")

    def _inner(self, reference: re.Match[str]) -> str:
        return self._source(reference[1]) if reference[1] in self._read() else reference[0]


RUNNERS = Patterns(Path(__file__).with_name("runners.toml"))
WORDS = Patterns(Path(__file__).with_name("words.toml"))
