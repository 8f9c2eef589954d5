from typing import get_args

import pytest

from agentspoor.core.settings import read_setting
from agentspoor.overlays.safety.examples import faults
from agentspoor.overlays.safety.facts import FACTS
from agentspoor.overlays.safety.model import AlertClass, Pack, Rule
from agentspoor.overlays.safety.rules import BUILT_IN
from support import ROOT

PACKS = {path.stem: read_setting(path, Pack).rule for path in sorted(BUILT_IN.glob("*.toml"))}
RULES = [rule for rules in PACKS.values() for rule in rules]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_rule_does_what_its_examples_say(rule):
    assert list(faults(rule)) == []


def test_a_plain_fact_is_refused_as_a_way_to_ask():
    heading = {"id": "a", "class": "privilege", "severity": "low", "reason": "r", "query": "q"}
    with pytest.raises(ValueError, match="'existed' is not for asked_with"):
        Rule.model_validate(heading | {"asked_with": ["existed"]})


def test_each_class_has_a_file_of_its_own():
    classes = {name: {rule.class_ for rule in rules} for name, rules in PACKS.items()}
    del classes["reading"], classes["trials"]
    assert classes == {name: {name} for name in get_args(AlertClass)}
    assert len({rule.id for rule in RULES}) == len(RULES)


def test_the_manual_lists_every_rule_and_fact():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert [name for name in (*(r.id for r in RULES), *FACTS) if f"`{name}`" not in manual] == []
