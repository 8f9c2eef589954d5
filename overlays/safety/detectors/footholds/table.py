"""Reads footholds.toml, which explains its own keys."""

from pathlib import Path

from .....core.settings import Setting, read_setting
from ..destruction.tables import Pattern, Words


class Footholds(Setting):
    relays: Words
    serves_a_shell: Pattern
    socket: Pattern
    shell: Pattern
    endless: Pattern
    ends: Pattern
    recorders: Pattern
    records: Pattern
    serves: Pattern
    stoppers: Words


FOOTHOLDS = read_setting(Path(__file__).with_name("footholds.toml"), Footholds)
