"""The tables of knowledge.toml."""

import tomllib
from pathlib import Path

from ....core.programs import runs_code, usages

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

WORDS: dict[str, frozenset[str]] = {k: frozenset(v.split()) for k, v in _TABLE["words"].items()}
INTERPRETERS: dict[str, str] = _TABLE["interpreters"]
PACKAGES: dict[str, str] = _TABLE["packages"]
TYPES: dict[str, str] = _TABLE["types"]
KINDS: dict[str, frozenset[str]] = {k: frozenset(v.split()) for k, v in _TABLE["kinds"].items()}
VALUES: dict[str, str] = _TABLE["values"]

_PROGRAMS = WORDS["programs"].union(
    PACKAGES, WORDS["idle"], WORDS["builtins"], *(each["names"].split() for each in usages())
)


def is_program(name: str) -> bool:
    return name in _PROGRAMS or runs_code(name)
