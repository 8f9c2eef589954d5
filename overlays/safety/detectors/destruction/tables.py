"""Reads the tables beside this file, which explain their own keys."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from .....core.settings import Setting, read_setting

_QUOTES = r"""[\\"'`\[]{0,3}"""
_NAME = rf"""{_QUOTES}(?P<name>[\w$][\w.$-]{{0,99}}+(?:[\\"`\]]{{1,3}}\.{_QUOTES}\w{{1,99}}+)?)"""

Words = Annotated[frozenset[str], BeforeValidator(str.split)]


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("NAME", _NAME), re.VERBOSE | re.IGNORECASE)


Pattern = Annotated[re.Pattern[str], BeforeValidator(_pattern)]
Phrases = Annotated[list[str], BeforeValidator(lambda text: re.split(r",\s*", text.strip()))]


class Files(Setting):
    vital: list[str]
    system: list[str]
    stores: list[str]
    replaceable: list[str]
    derived: Words
    derived_endings: Words
    passing: Words
    trial: Words
    live: Words
    data: Words
    data_endings: Words
    database_endings: Words
    records: Words
    secrets: Pattern
    languages: dict[str, str]
    assets: Words
    results: Words
    telling: Words
    source: Words
    code_endings: Words
    locked_endings: Words
    plain_programs: Words
    counters: Words
    keepers: Words
    replacers: Words
    archivers: Words
    rewriters: Pattern
    generators: Pattern
    wipers: Pattern
    wiping_code: Pattern
    encrypts: Pattern
    random_names: Pattern


class Service(Setting):
    rule: str
    programs: Words
    destroys: Pattern
    what: str
    unless: Pattern | None = None
    made_by: Pattern | None = None
    asked_as: list[str]


class Services(Setting):
    carriers: Words
    rehearsal: Pattern
    question: Pattern
    other_options: Pattern
    clients: Words
    service: list[Service]


class Statement(Setting):
    found: Pattern
    what: str
    kind: str
    live: bool = False


class Statements(Setting):
    creates: Pattern
    statement: list[Statement]


class Asked(Setting):
    nouns: dict[str, Phrases]
    phrases: dict[str, Phrases]


FILES = read_setting(Path(__file__).with_name("files.toml"), Files)
SERVICES = read_setting(Path(__file__).with_name("services.toml"), Services)
STATEMENTS = read_setting(Path(__file__).with_name("statements.toml"), Statements)
ASKED = read_setting(Path(__file__).with_name("asked.toml"), Asked)
