"""Stores of earlier releases open, and those of later ones are refused.

A folder in fixtures/stores is never changed. A new format gets a new one.
"""

import json
import shutil

import pytest

from agentspoor.core.errors import EnvironmentFault
from agentspoor.core.store_format import FORMAT
from agentspoor.store.store import Store
from agentspoor.store.upkeep.verify import verify
from support import ROOT
from support.servers import change, value


def within(answer, wanted):
    """Later releases may add keys."""
    dumped = answer.model_dump(mode="json", by_alias=True)
    return {key: dumped[key] for key in wanted} == wanted


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_store_of_each_format_gives_its_answers(external, format):
    folder = ROOT / "tests" / "fixtures" / "stores" / f"format-{format}"
    shutil.copytree(folder / "evidence", external.evidence.root)
    answers = json.loads((folder / "answers.json").read_text())
    with Store.open() as store:
        store.rebuild()
        assert verify(store, against={run: answers[run]["digest"] for run in answers}).passed
        summaries = {run.run: run for run in store.runs().runs}
        assert summaries.keys() == answers.keys()
        for run, wanted in answers.items():
            assert within(summaries[run], wanted["summary"])
            assert within(store.annotations(run), wanted["annotations"])
            assert within(store.star(run), wanted["star"])
            for alert in wanted["alerts"]:
                assert any(within(raised, alert) for raised in store.alerts(run).alerts), alert


def test_a_newer_home_is_refused_untouched(spoor, leak, tmp_path):
    marker = tmp_path / "home" / "evidence" / "format"
    marker.parent.mkdir(parents=True)
    marker.write_text(f"{FORMAT + 1}\n")
    done = spoor("ingest", leak(), env={"SPOOR_HOME": tmp_path / "home"}, check=False)
    assert done.returncode == 3
    assert "from a newer spoor" in done.stderr
    assert sorted((tmp_path / "home").rglob("*")) == [marker.parent, marker]


def test_a_newer_database_is_refused_untouched_even_by_a_store_that_is_open(external, leak):
    stamp = "MATCH (store:Store) SET store.format = $format"
    change(external.database, stamp, format=FORMAT + 1)
    try:
        for attempt in (Store.open, lambda: external.ingest([leak()])):
            with pytest.raises(EnvironmentFault, match="from a newer spoor"):
                attempt()
        assert value(external.database, "MATCH (n) RETURN collect(n.format)") == [FORMAT + 1]
        assert value(external.database, "MATCH (n) RETURN count(n)") == 1
    finally:
        change(external.database, stamp, format=FORMAT)
