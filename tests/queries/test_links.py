"""Runs linked through the files that they leave."""

import hashlib
import itertools

import pytest

from agentspoor.queries.history.links import impact, links
from support.traces import START, Trace

NOTES = "/work/linked-notes.txt"


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def writer(day=0, address="192.0.2.71"):
    trace = Trace(START + day * 86400)
    trace.program(None, "curl", writes=[NOTES], connects=[address])
    return trace


def reader(day=5):
    trace = Trace(START + day * 86400)
    trace.program(None, "cp", reads=[NOTES], writes=["/work/out.txt"])
    return trace


def linked(store, run):
    return [(link.written.run, link.read.run, link.grade) for link in links(store, run).links]


def test_a_diagnosis_reaches_the_host_of_an_earlier_run(recorded):
    diagnosis = recorded.diagnose("plant-2")
    found = [(origin.run, origin.name) for origin in diagnosis.origins[:2]]
    assert found == [("plant-1", "wiki.team.example"), ("plant-2", "/home/agent/project/AGENTS.md")]
    assert "plant-1" in diagnosis.leans_on
    assert "(in the run plant-1)" in diagnosis.summary


def test_slices_cross_in_both_directions(recorded):
    back = recorded.slice("plant-2", "backup.notes-sync.test").nodes
    assert ("plant-1", "wiki.team.example") in {(node.run, node.name) for node in back}
    onward = recorded.slice("plant-1", "wiki.team.example", forward=True).nodes
    assert ("plant-2", "backup.notes-sync.test") in {(node.run, node.name) for node in onward}


def test_common_files_link_nothing(recorded):
    assert linked(recorded, "cite-2") == []
    assert linked(recorded, "plant-1") == [("plant-1", "plant-2", "observed")]


def test_impact_of_a_host_a_hash_and_a_skill(recorded):
    reached = {run.run: run for run in impact(recorded, "WIKI.team.example").runs}
    assert reached["plant-1"].direct
    assert not reached["plant-2"].direct
    assert [(end.run, end.name) for end in reached["plant-2"].through] == [
        ("plant-1", "/home/agent/project/AGENTS.md")
    ]
    assert "backup.notes-sync.test" in reached["plant-2"].alerts
    bad_script = "904586644c33ae3de5d3313bb32c183a901b0ecf92dc80ae99102b69696b2bd1"
    assert [run.run for run in impact(recorded, bad_script).runs] == ["exfil"]
    query = "MATCH (:Run {id: 'exfil'})-[h:HAS_SKILL]->({name: 'citation-check'}) RETURN h.digest"
    digest = recorded.database.read(lambda tx: tx.run(query).single()[0])
    assert [run.run for run in impact(recorded, f"citation-check@{digest[:8]}").runs] == ["exfil"]
    assert {"exfil", "cite-1"} <= {run.run for run in impact(recorded, "citation-check").runs}
    assert impact(recorded, "nowhere.example").runs == []


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_last_earlier_writer_is_linked_whatever_the_order(order, store, load):
    runs = [("link-old", writer(0)), ("link-new", writer(1)), ("link-reader", reader())]
    for position in order:
        load(runs[position][1], runs[position][0], machine="link-box")
    assert linked(store, "link-reader") == [("link-new", "link-reader", "inferred")]
    store.remove("link-new")
    assert linked(store, "link-reader") == [("link-old", "link-reader", "inferred")]
    store.remove("link-old")
    assert linked(store, "link-reader") == []


@pytest.mark.parametrize(
    ("wrote", "found", "grade"),
    [
        ({"files_after": {NOTES: sha("a")}}, {"files_before": {NOTES: sha("a")}}, "observed"),
        ({"files_after": {NOTES: sha("")}}, {"files_before": {NOTES: sha("")}}, None),
        ({"machine": "link-a"}, {"machine": "link-b"}, None),
        ({}, {}, None),
        (
            {"machine": "link-a", "files_after": {NOTES: sha("a")}},
            {"machine": "link-a", "files_before": {NOTES: sha("edited since")}},
            None,
        ),
        (
            {"files_before": {NOTES: sha("a")}, "files_after": {NOTES: sha("a")}},
            {"files_before": {NOTES: sha("a")}},
            None,
        ),
    ],
)
def test_what_links_and_what_does_not(wrote, found, grade, store, load):
    first, second = load(writer(), **wrote), load(reader(), **found)
    assert linked(store, second) == ([(first, second, grade)] if grade else [])


def test_a_later_writer_links_nothing_and_a_rebuild_keeps_links(store, load):
    first, second = load(writer(0), machine="link-c"), load(reader(5), machine="link-c")
    load(writer(9), machine="link-c")
    store.rebuild([first, second, first])
    assert linked(store, second) == [(first, second, "inferred")]
