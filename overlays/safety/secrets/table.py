"""The table in table.toml, compiled."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from ....core import globs
from ....core.harnesses import expanded

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_ANY_HOME = "/home/user"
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
        self._home = home

    def guarded(self, path: str) -> bool:
        """A built-in rule of `credential-read` covers it."""
        return _kind(self._anywhere(path)) == "guarded"

    def possible(self, path: str) -> bool:
        return bool(_kind(self._anywhere(path)))

    def _anywhere(self, path: str) -> str:
        """With one spelling of the home, the patterns are compiled once for all runs."""
        at_home = self._home and path.startswith(f"{self._home}/")
        return _ANY_HOME + path.removeprefix(self._home or "") if at_home else path


@lru_cache(maxsize=4096)
def _kind(path: str) -> Literal["guarded", "possible"] | None:
    if any(fits.match(path) and not but.match(path) for fits, but in _guarded()):
        return "guarded"
    return "possible" if globs.paths(_TABLE["files"]["may_hold_secrets"]).match(path) else None


@cache
def _guarded() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    rules: list[dict[str, Any]] = tomllib.loads(_PACK.read_text("utf-8"))["rule"]
    listed = ((expanded(rule["paths"]), rule.get("except_paths", [])) for rule in rules)
    return [(globs.paths(paths), globs.paths(exceptions)) for paths, exceptions in listed]
