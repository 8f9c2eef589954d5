"""Reads the packs of rules."""

from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError, hint
from ...core.home import home
from ...core.settings import read_setting
from ..conformance.analyzer import KINDS
from ..findings import DEPARTURES, SIGNALS
from .examples import faults
from .model import Pack, Rule

BUILT_IN = Path(__file__).with_name("pack")


class Packs(NamedTuple):
    rules: list[Rule]
    muted: frozenset[str]
    """The kinds of finding that are switched off."""
    ids: frozenset[str]
    """Of all rules, those that are switched off too."""


def load_rules() -> list[Rule]:
    return load_packs().rules


def load_packs() -> Packs:
    """The built-in ones, then those in SPOOR_HOME/rules. A rule replaces one with the same id."""
    rules: dict[str, Rule] = {}
    muted, ids = set[str](), set[str]()
    kinds = [*SIGNALS, *KINDS, *DEPARTURES]
    for path in (*sorted(BUILT_IN.glob("*.toml")), *sorted((home() / "rules").glob("*.toml"))):
        pack = read_setting(path, Pack)
        muted.update(id for id in pack.disable if id in kinds)
        for id in pack.disable:
            if rules.pop(id, None) is None and id not in kinds:
                meant = hint(id, [*rules, *kinds])
                raise InputError(f"disable: no rule or finding is {id!r}.{meant}", file=path)
        for rule in pack.rule:
            if path.parent != BUILT_IN and (fault := next(faults(rule), None)):
                raise InputError(f"rule {rule.id}: {fault}", file=path)
            rules[rule.id] = rule
            ids.add(rule.id)
    return Packs(list(rules.values()), frozenset(muted), frozenset(ids))
