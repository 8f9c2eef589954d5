"""The comparisons on which the other tests rest can fail."""

import pytest

from .losses import broken, lost

OLD = {"runs": [{"run": "a", "alerts": 1}, {"run": "b"}]}


def test_additions_are_no_loss():
    new = {"runs": [{"run": "z"}, {"run": "a", "alerts": 1, "more": 2}, {"run": "b"}], "key": 3}
    assert lost(OLD, new) == []
    pinned = {"ack": ["--undo"], "ack requires": ["#0"]}
    assert broken(pinned, {"ack": ["--new", "--undo"], "new requires": ["#0"]}) == []


@pytest.mark.parametrize(
    "runs",
    [
        None,
        [{"run": "a", "alerts": 1}],
        [{"run": "a"}, {"run": "b"}],
        [{"run": "a", "alerts": 2}, {"run": "b"}],
        [{"run": "a", "alerts": True}, {"run": "b"}],
        [{"run": "b"}, {"run": "a", "alerts": 1}],
    ],
)
def test_a_changed_answer_is_a_loss(runs):
    assert lost(OLD, {"runs": runs})


def test_a_word_that_is_gone_or_newly_required_breaks():
    pinned = {"ack": ["--undo"], "ack requires": ["#0"], "rm": ["."]}
    assert broken(pinned, {"ack": ["--reason"], "ack requires": ["#0", "--reason"]}) == [
        "ack lost --undo",
        "ack requires --reason now",
        "rm lost .",
    ]
