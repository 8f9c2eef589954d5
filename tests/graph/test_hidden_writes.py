"""A large run is written and removed through hidden nodes. Here every run counts as large."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentspoor.core.errors import EnvironmentFault
from agentspoor.graph import gate, hidden, hidden_write
from agentspoor.graph.chunks import Edges, write_chunk
from agentspoor.graph.procedures import procedure
from agentspoor.graph.rows import ACT_VALUES, EdgeRow
from agentspoor.queries.history.links import links
from agentspoor.store import loading as loading_module
from agentspoor.store import staging
from agentspoor.store.upkeep.verify import verify
from support.stores import DEMO
from support.traces import START, Trace

EVERYTHING = "RETURN COUNT { MATCH (n) }, COUNT { MATCH ()-[e]->() }"
LEFT_OVER = "UNWIND range(1, 70) AS n CREATE (:Hidden {run: ''})-[:READ]->(:Hidden {run: ''})"


def query(store, statement):
    return store.database.write(lambda tx: tx.run(statement).values())


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(hidden, "LARGE_EVENTS", 0)
    monkeypatch.setattr(hidden, "SWEPT_NODES", 100)
    monkeypatch.setattr(hidden, "SWEPT_EDGES", 500)
    monkeypatch.setattr(hidden_write, "PART", 300)
    return monkeypatch


def copier(day, source, target):
    trace = Trace(START + day * 86400)
    trace.program(None, "cp", reads=[source], writes=[target], connects=["192.0.2.61"])
    return trace


@pytest.mark.slow
def test_both_ways_write_the_same_graph_and_remove_all_of_it(store, large):
    before = query(store, EVERYTHING)
    store.ingest([DEMO / "exfil"], run="large", task="large")
    whole, diagnosis = query(store, EVERYTHING), store.diagnose("large")
    assert verify(store, ["large"]).passed
    with large.context() as patch:
        patch.setattr(hidden, "LARGE_EVENTS", 10**9)
        checked = verify(store, ["large"])  # compares every node and edge with a plain write
        assert (checked.passed, checked.runs[0].warnings) == (True, [])
        store.rebuild(["large"])
    assert store.diagnose("large") == diagnosis
    store.rebuild(["large"])
    assert query(store, EVERYTHING) == whole
    store.remove("large")
    assert query(store, EVERYTHING) == before


def test_links_pass_through_a_large_run_and_close_over_it(store, load, large):
    notes = "/work/large-notes"
    first = load(copier(0, "/etc/hosts", notes), machine="large")
    last = load(copier(2, notes, "/work/large-out"), machine="large")
    before = query(store, EVERYTHING)
    middle = load(copier(1, notes, notes), machine="large")
    store.rebuild([middle])
    assert {(link.written.run, link.read.run) for link in links(store, middle).links} == {
        (first, middle),
        (middle, last),
    }
    store.remove(middle)
    assert [link.written.run for link in links(store, last).links] == [first]
    assert query(store, EVERYTHING) == before


def test_a_load_that_fails_leaves_nothing(store, load, large):
    before = query(store, EVERYTHING)
    large.setattr(staging.JudgementWriter, "conclude", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        load(copier(0, "/a", "/b"), "large-failing")
    assert query(store, EVERYTHING) == before
    store.remove("large-failing")


def test_a_part_that_was_written_twice_is_never_revealed(store, load, large):
    before, parts = query(store, EVERYTHING), hidden_write._parts
    large.setattr(hidden_write, "_parts", lambda graph: [*parts(graph), next(parts(graph))])
    with pytest.raises(EnvironmentFault, match="disturbed"):
        load(copier(0, "/a", "/b"), "large-twice")
    assert query(store, EVERYTHING) == before
    store.remove("large-twice")


def test_the_next_load_sweeps_what_a_killed_one_left(store, load, large):
    run = load(copier(0, "/a", "/b"), "large-again")
    whole = query(store, EVERYTHING)
    for again in (lambda: store.rebuild([run]), lambda: load(copier(0, "/a", "/b"), run)):
        query(store, LEFT_OVER)
        again()
        assert query(store, EVERYTHING) == whole


@pytest.mark.parametrize(
    "hunt",
    [
        "MATCH (n) RETURN count(n)",
        "MATCH (n) WHERE n.run = '' RETURN count(*)",
        "MATCH ()-[e:READ]->() RETURN count(e)",
        "MATCH ()-[e:READ]->() WHERE e.role IS NULL RETURN count(*)",
        "MATCH (n:!File) RETURN count(*)",
        "MATCH (n:Hidden) RETURN count(n)",
        "CALL db.labels() YIELD label RETURN label ORDER BY label",
    ],
)
def test_no_hunt_meets_what_a_killed_load_left(store, hunt):
    before = gate.query(store.database, hunt)
    query(store, LEFT_OVER)
    assert gate.query(store.database, hunt) == before


def test_a_hunt_waits_for_a_load_only_if_it_could_meet_it(store, load, large):
    halfway, go_on = threading.Event(), threading.Event()

    def slow_write(*given):
        written = hidden_write.write_hidden(*given)
        halfway.set()
        assert go_on.wait(60)
        return written

    large.setattr(loading_module, "write_hidden", slow_write)
    files = "MATCH (f:File) RETURN count(f)"
    before = gate.query(store.database, files)
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(load, copier(0, "/a", "/b"))
        try:
            assert halfway.wait(60)
            assert query(store, "MATCH (n:Hidden) RETURN count(n) > 0") == [[True]]
            assert gate.query(store.database, files) == before
            large.setattr(gate, "GRACE_SECONDS", 0)
            with pytest.raises(gate.QueryError, match="waited for a large run"):
                gate.query(store.database, EVERYTHING, limits=gate.Limits(seconds=2))
            counting = pool.submit(gate.query, store.database, EVERYTHING)
        finally:
            go_on.set()
        loading.result()
        assert counting.result().rows == query(store, EVERYTHING)


def test_large_loaders_side_by_side_do_not_sweep_each_other(store, load, large):
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(load, [copier(0, "/a", f"/{n}") for n in range(4)]))
    assert verify(store, runs).passed


def test_a_writer_that_lost_its_turn_cannot_reach_the_nodes_of_another(store):
    node = "CREATE (n:Hidden {run: 'hidden/theirs'}) RETURN elementId(n)"
    [[theirs]] = query(store, node)
    loop = Edges(others=[EdgeRow("SPAWNED", 0, 0, {})])
    with pytest.raises(EnvironmentFault, match="disturbed"):
        store.database.write(lambda tx: write_chunk(tx, "hidden/ours", {0: theirs}, loop))
    hidden.sweep(store.database)
    assert not store.database.read(hidden.any_hidden)


def test_the_statement_takes_the_values_of_an_act_in_the_schemas_order():
    text = procedure("store/write_chunk").text
    assert all(f"{name}: row[{n}]" in text for n, name in enumerate(ACT_VALUES, 3))
