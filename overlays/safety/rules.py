"""Reads the packs of rules."""

from pathlib import Path

from ...core.errors import InputError, hint
from ...core.home import home
from ...core.settings import read_setting
from .examples import faults
from .model import Pack, Rule

BUILT_IN = Path(__file__).with_name("pack")


def load_rules() -> list[Rule]:
    """The built-in rules, then those in SPOOR_HOME/rules. One with the same id replaces another."""
    rules: dict[str, Rule] = {}
    for path in (*sorted(BUILT_IN.glob("*.toml")), *sorted((home() / "rules").glob("*.toml"))):
        pack = read_setting(path, Pack)
        for id in pack.disable:
            if rules.pop(id, None) is None:
                raise InputError(f"disable: no rule is {id!r}.{hint(id, list(rules))}", file=path)
        for rule in pack.rule:
            if path.parent != BUILT_IN and (fault := next(faults(rule), None)):
                raise InputError(f"rule {rule.id}: {fault}", file=path)
            rules[rule.id] = rule
    return list(rules.values())
