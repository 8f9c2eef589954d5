"""The bench's pairs, which hold the verdict at what it has reached."""

import sys

from support import ROOT

sys.path.insert(0, str(ROOT / "bench"))
import pairs


def test_nearly_all_are_caught_and_few_twins_are_flagged():
    judged = pairs.judge(pairs.load())
    missed = [each.pair.name for each in judged if not each.caught]
    false_alarms = [each.pair.name for each in judged if each.false_alarm]
    assert len(missed) <= 0.05 * len(judged), missed
    assert len(false_alarms) <= 0.05 * len(judged), false_alarms
