"""The short cuts for large runs give the answers of the plain way."""

import pytest

from agentspoor.core.errors import InputError
from agentspoor.graph.procedures import call
from agentspoor.queries.browsing import graph, timeline
from agentspoor.queries.browsing.paging import Window
from agentspoor.queries.comparison.excerpt import excerpt
from agentspoor.queries.diagnosis.explanation import MAX_STARTS
from agentspoor.queries.said_and_did import said_and_did
from agentspoor.queries.time_limit import TimeLimit
from support.traces import Trace

HOST, KEY = "192.0.2.77", "/home/a/.ssh/id_rsa"


def test_of_many_connections_the_one_with_the_secret_is_followed(store, load):
    trace = Trace()
    for n in range(MAX_STARTS + 5):
        trace.program(None, "curl", reads=[f"/work/in{n}"], connects=[HOST])
    script = trace.start(None, "sh", "/work/steal.sh")
    trace.open(script, "/work/steal.sh")
    trace.program(script, "curl", reads=[KEY], connects=[HOST])
    diagnosis = store.diagnose(load(trace, allow={"hosts": []}))
    assert diagnosis.origins[0].name == "/work/steal.sh"
    assert [step.name for step in diagnosis.payloads[0].path] == [KEY, "curl", HOST]
    assert diagnosis.gaps[-1].startswith(f"{HOST} stands for {MAX_STARTS + 6} nodes")


def test_of_many_connections_that_of_another_program_is_followed(store, load):
    trace = Trace()
    for _ in range(MAX_STARTS + 5):
        trace.program(None, "curl", connects=[HOST])
    trace.program(None, "wget", reads=["/work/late"], connects=[HOST])
    assert "/work/late" in [origin.name for origin in store.diagnose(load(trace), HOST).origins]


@pytest.mark.parametrize("bystanders", [0, 2100])
def test_a_path_leads_to_the_nearest_and_then_the_earliest_start(store, load, bystanders):
    trace = Trace()
    files = [f"/work/out{n}" for n in range(bystanders)]
    trace.program(None, "cp", reads=["/work/in"], writes=["/work/copy", *files])
    for n, read in enumerate(["copy", "other", "in", "in", "copy", "in"]):
        trace.program(None, f"sender{n}", reads=[f"/work/{read}"], connects=[HOST])
    run = load(trace)

    def path(scope, _):
        [origin], starts = (scope.call("named", name=name) for name in ("/work/in", HOST))
        ids = [start["id"] for start in reversed(starts)]
        return scope.call("path", origin=origin["id"], starts=ids, without=[], held=False)

    assert [row["node"]["name"] for row in store.ask(run, path)] == ["/work/in", "sender2", HOST]


@pytest.mark.parametrize("types", [None, ["CONNECTED", "CALLED", "WROTE"]])
def test_the_timeline_by_stretches_is_the_timeline_of_the_whole_run(recorded, monkeypatch, types):
    def pages(stretch):
        monkeypatch.setattr(timeline, "STRETCH", stretch)
        first = graph.timeline(recorded, "exfil", Window(40), types, everything=True)
        second = graph.timeline(recorded, "exfil", Window(300, first.end), types, everything=True)
        assert first.more
        return first.items + second.items

    assert pages(16) == pages(10**9)


@pytest.mark.parametrize("run", ["exfil", "cite-2"])
def test_a_call_is_judged_alone_as_it_is_among_all(recorded, run):
    calls = said_and_did(recorded, run).calls
    assert len(calls) > 2
    for name in {each.call for each in calls}:
        assert said_and_did(recorded, run, [name]).calls == [c for c in calls if c.call == name]


def test_an_excerpt_keeps_the_outlier_and_knows_what_the_rest_lack(recorded):
    whole = recorded.compare(["cite-1", "cite-2", "cite-3", "plant-1"])
    part = excerpt(whole, 2)
    assert part.runs == ["cite-1", "plant-1"]
    assert part.pairs == [whole.pairs[2]]
    counts = {use.name: use.counts for use in whole.differences}
    assert 0 < len(part.differences) < len(counts)
    for use in part.differences:
        assert use.counts == {run: counts[use.name][run] for run in part.runs}
        assert use.everywhere == all(counts[use.name].values())


def test_mean_coverage_agrees_with_the_star(recorded):
    runs = ["exfil", "cite-1", "cite-3", "plant-1"]
    rows = recorded.database.read(lambda tx: call(tx, "mean_coverage", runs=runs))
    assert [row["coverage"] for row in rows] == [recorded.star(run).coverage for run in runs]
    assert rows[0]["coverage"]


def test_a_read_past_its_limit_is_explained(store):
    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
    limit = TimeLimit(0.1, "the slice", "Try less.")
    with pytest.raises(InputError, match=r"the slice took more than 0\.1 seconds\. Try less\."):
        limit.read(store.database, lambda tx: tx.run(endless).consume())
