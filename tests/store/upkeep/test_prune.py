import json
import time
from datetime import timedelta

import pytest

from agentspoor.core.errors import InputError
from agentspoor.store.upkeep.prune import parse_age, prune

RUNS = {"a-40": "a", "a-30": "a", "a-20": "a", "a-1": "a", "b-50": "b", "none-60": None}
"""Each is named after its task and its age in days."""


@pytest.mark.slow
def test_age_and_count_choose_the_runs_and_only_yes_removes_them(external, leak, spoor):
    for run, task in RUNS.items():
        started = int(time.time()) - int(run.partition("-")[2]) * 86_400
        external.ingest([leak(run, started, task=task)])
    external.tag("a-40", ["incident"])

    def going(**limits):
        return [run.run for run in prune(external, **limits).runs]

    days = timedelta(days=25)
    assert going(older_than=days) == ["none-60", "b-50", "a-30"]
    assert going(older_than=days, task="b") == ["b-50"]
    assert going(keep=1) == ["a-30", "a-20"]
    assert going(keep=0) == ["b-50", "a-30", "a-20", "a-1"]
    assert going(keep=1, older_than=days) == ["none-60", "a-30"]
    with pytest.raises(InputError, match="no run has the task"):
        going(keep=1, task="c")
    with pytest.raises(InputError, match="--older-than"):
        going()
    assert "Would remove 2 runs" in spoor("prune", "--keep", 1).stdout
    assert len(external.runs().runs) == len(RUNS)
    done = json.loads(spoor("prune", "--keep", 1, "--yes", "--json").stdout)
    assert (done["removed"], done["spared"]) == (True, ["a-40"])
    left = {"a-40", "a-1", "b-50", "none-60"}
    assert {run.run for run in external.runs().runs} == left
    assert {record.run for record in external.evidence.records()} == left


def test_an_age_needs_its_unit():
    assert [parse_age(age).total_seconds() / 3600 for age in ("12h", "1.5D", "2w")] == [12, 36, 336]
    for text in ("30", "-1d", "3m", "9" * 30 + "y", ""):
        with pytest.raises(InputError, match="is no age"):
            parse_age(text)
