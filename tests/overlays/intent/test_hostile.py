"""Any text can stand in a message, and the tables must agree with one another."""

import random
import tomllib
from pathlib import Path

import pytest

from agentspoor.overlays.intent import lexicon
from support.asking import ACTS, Asking

TABLES = sorted(Path(lexicon.__file__).with_name("languages").glob("*.toml"))
PIECES = (
    "` ``` * ** / \\ . .. : , ( ) - -- @ ~ $ ? ! 。 👍 \x00 \u0307 ½ ﷺ <!-- 1. http:// file:// "
    "no not yes it and or if except outside delete send keep to in the /init data/ *.csv "
    "不要 して git a:b --x= C:\\ \n \n-"
)


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.stem)
def test_a_language_has_only_known_senses(table):
    own = tomllib.loads(table.read_text("utf-8"))
    for section in ("verbs", "grammar", "things", "deeds"):
        assert own.get(section, {}).keys() <= lexicon.senses_of(section)


@pytest.mark.parametrize("act", ACTS)
def test_any_text_gets_an_answer(act):
    chance, told = random.Random(act), Asking()
    for role in ["assistant", "user"] * 60:
        pieces = chance.choices(PIECES.split(" "), k=chance.randint(0, 9))
        told.say(role, chance.choice(["", " ", " "]).join(pieces))
    assert told.wanted(act).because
