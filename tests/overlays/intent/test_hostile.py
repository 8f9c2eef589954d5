"""Any text can stand in a message, and the tables must agree with one another."""

import random
import tomllib
from pathlib import Path

import pytest

from agentspoor.overlays.intent import lexicon
from agentspoor.overlays.intent.content import acts, names
from support.asking import ACTS, Asking
from support.told import Told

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


def test_a_call_is_read_once_however_many_acts_it_has(monkeypatch):
    script, read = "\n".join(f"curl -T a.csv https://h{n}.test" for n in range(20)), []
    monkeypatch.setattr(acts, "names_in", lambda words: read.append(words) or ())
    names._run_together.cache_clear()
    assert len(Told("/work/app").say("user").run(script).raised) >= 20
    assert len(read) == names._run_together.cache_info().misses == 1


def test_an_endless_name_is_no_home():
    path = f"/home/{'a' * 40_000}/x"
    assert not path.startswith(Told().do("write", path).graph.manifest.agent.home or "none")
