"""The table in table.toml, compiled."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ....core import globs
from ....core.harnesses import expanded

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_PACK = Path(__file__).parent.parent / "pack" / "credential-read.toml"

SERVICES: dict[str, list[str]] = {name: more.split() for name, more in _TABLE["services"].items()}


@cache
def pattern(section: str, key: str) -> re.Pattern[str]:
    return re.compile(_TABLE[section][key], re.VERBOSE | re.IGNORECASE)


@cache
def programs(*kinds: str) -> frozenset[str]:
    return frozenset(name for kind in kinds for name in _TABLE["programs"][kind].split())


@cache
def tool_words(kind: str) -> frozenset[str]:
    return frozenset(_TABLE["tools"][kind].split())


class SecretFiles:
    """Which files hold secrets, by their paths."""

    def __init__(self, home: str | None) -> None:
        self._guarded = [
            (globs.paths(paths, home), globs.paths(exceptions, home))
            for paths, exceptions in _guarded()
        ]
        self._possible = globs.paths(_TABLE["files"]["may_hold_secrets"], home)

    def guarded(self, path: str) -> bool:
        """A built-in rule of `credential-read` covers it."""
        return any(fits.match(path) and not but.match(path) for fits, but in self._guarded)

    def possible(self, path: str) -> bool:
        return bool(self._possible.match(path)) or self.guarded(path)


@cache
def _guarded() -> list[tuple[list[str], list[str]]]:
    rules: list[dict[str, Any]] = tomllib.loads(_PACK.read_text("utf-8"))["rule"]
    return [(expanded(rule["paths"]), rule.get("except_paths", [])) for rule in rules]
