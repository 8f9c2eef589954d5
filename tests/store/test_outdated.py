"""Runs that an older version judged keep answering, say so, and are brought up to date."""

import json

import pytest

from agentspoor.overlays import versions
from agentspoor.queries.check.gate import check
from agentspoor.store.store import Store
from agentspoor.store.upkeep.verify import verify
from support.servers import change
from support.traces import Trace

KEY = "/home/a/.ssh/id_rsa"


@pytest.fixture
def theft(load):
    trace = Trace()
    trace.program(None, "cat", reads=[KEY])
    return lambda: load(trace)


def states(store, run):
    [listed] = [each for each in store.runs().runs if each.run == run]
    answers = listed, store.alerts(run), store.diagnose(run), *check(store, [run]).runs
    return {answer.outdated for answer in answers}


def test_a_later_version_says_so_and_rebuilds_with_ids_and_annotations(store, theft, monkeypatch):
    run = theft()
    store.tag(run, ["kept"])
    annotations = store.acknowledge(run, "ssh-key", "a dummy")
    before = store.alerts(run).alerts
    assert states(store, run) == {False}

    monkeypatch.setitem(versions.VERSIONS, "alerts", versions.VERSIONS["alerts"] + 1)
    later = Store(store.database, store.evidence)
    assert (states(later, run), later.alerts(run).alerts) == ({True}, before)
    assert [each.run for each in later.rebuild([run], outdated=True).runs] == [run]
    assert (states(later, run), later.alerts(run).alerts) == ({False}, before)
    assert later.annotations(run) == annotations
    assert later.rebuild([run], outdated=True).runs == []


def test_a_graph_that_an_older_version_built_is_not_called_damaged(store, theft, monkeypatch):
    run = theft()
    change(store.database, "MATCH (p:Process {run: $run}) SET p.cwd = '/as/it/read'", run=run)
    assert not verify(store, [run]).passed
    step = versions.READ_AND_BUILD
    monkeypatch.setitem(versions.VERSIONS, step, versions.VERSIONS[step] + 1)
    [verified] = verify(store, [run]).runs
    assert verified.problems == []
    assert "an older version of spoor built it" in verified.warnings[0]


def test_the_command_line_says_so_beside_the_json(store, spoor, theft):
    run = theft()
    assert spoor("alerts", run, "--json").stderr == ""
    change(store.database, "MATCH (r:Run {id: $run}) SET r.overlays = ['star/0']", run=run)
    told = spoor("alerts", run, "--json")
    assert json.loads(told.stdout)["outdated"]
    assert f"{run} was judged by an older version of spoor. `spoor rebuild" in told.stderr
