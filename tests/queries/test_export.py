import json
import subprocess
from xml.etree import ElementTree

import networkx
import pytest
from click.testing import CliRunner
from prov.model import ProvActivity, ProvDocument, ProvEntity, ProvUsage

from agentspoor.cli.main import spoor
from agentspoor.core.errors import InputError
from agentspoor.queries.export.export import export
from support import program
from support.traces import Trace

HOSTILE = '/work/"];x->y[<b>&amp;]]>\\N\x1b[31m\\'
SPELLED = HOSTILE.replace("\x1b", "\\x1b")


@pytest.fixture
def hostile(load):
    trace = Trace()
    shell = trace.start(None, "sh")
    trace.program(shell, "cp", reads=[HOSTILE], writes=["/work/out"])
    trace.program(shell, "cat", reads=["/work/other"])
    return load(trace, "export:é@1")


def read_prov(text):
    return ProvDocument.deserialize(content=text, format="json")


def test_prov_is_read_back_with_effects_pointing_at_causes(store, hostile):
    document = read_prov(export(store, hostile, "prov"))
    records = [*document.get_records(ProvEntity), *document.get_records(ProvActivity)]
    labels = {record.identifier: str(record.label) for record in records}
    used = {(labels[use.args[0]], labels[use.args[1]]) for use in document.get_records(ProvUsage)}
    assert {("cp", HOSTILE), ("cat", "/work/other")} <= used
    assert all(each.get_startTime().year == 2027 for each in document.get_records(ProvActivity))


def test_graphml_is_read_back_and_hostile_text_stays_text(store, hostile):
    graph = networkx.parse_graphml(export(store, hostile, "graphml"))
    names = dict(graph.nodes(data="name"))
    flows = {(names[a], kind, names[b]) for a, b, kind in graph.edges(data="kind")}
    assert {(SPELLED, "read", "cp"), ("cp", "write", "/work/out")} <= flows
    assert max(time or 0 for _, time in graph.nodes(data="time")) > 10**18


@pytest.mark.slow
def test_graphviz_draws_hostile_text_as_text(store, hostile):
    text = export(store, hostile, "dot", "/work/out")
    svg = subprocess.run([program("dot"), "-Tsvg"], input=text.encode(), capture_output=True)
    drawn = [e.text for e in ElementTree.fromstring(svg.stdout).iter() if e.tag.endswith("}text")]
    assert SPELLED in drawn
    assert not {"x", "y", "/work/other"} & set(drawn)


def test_a_slice_is_exported_whole_across_runs(recorded):
    name = recorded.diagnose("plant-2").terminals[0].name
    part = recorded.slice("plant-2", name)
    graph = networkx.parse_graphml(export(recorded, "plant-2", "graphml", name))
    assert set(graph) == {node.id for node in part.nodes}
    assert sorted(graph.edges()) == sorted((edge.from_, edge.to) for edge in part.edges)
    document = read_prov(export(recorded, "plant-2", "prov", name))
    assert len(list(document.get_records((ProvEntity, ProvActivity)))) == len(part.nodes)


def test_the_events_of_a_slice_are_those_that_it_cites(store, hostile):
    lines = export(store, hostile, "jsonl", "/work/out").splitlines()
    paths = {json.loads(line).get("path", {}).get("name") for line in lines}
    assert {HOSTILE, "/work/out"} <= paths
    assert "/work/other" not in paths


@pytest.mark.parametrize("run", ["cite-1", "web-inject"])
def test_an_exported_run_loads_again_to_the_same_star(recorded, run, tmp_path):
    folder = tmp_path / f"exported-{run}"
    CliRunner().invoke(spoor, ["export", run, "-o", f"{folder}/"], catch_exceptions=False)
    [copy] = recorded.ingest([folder], task="exported").runs
    try:
        assert (copy.run, copy.skipped) == (folder.name, 0)
        assert recorded.star(copy.run) == recorded.star(run).model_copy(update={"run": copy.run})
    finally:
        recorded.remove(copy.run)


def test_a_mistake_leaves_the_output_as_it_was(store, hostile, tmp_path):
    kept = tmp_path / "kept" / "graph.dot"
    kept.parent.mkdir()
    kept.write_text("mine")
    for arguments, cause in [
        (["nobody", "-o", kept], "no run"),
        ([hostile, "/nothing", "-o", kept], "nothing in"),
        ([hostile, "-o", kept.parent], "not empty"),
    ]:
        with pytest.raises(InputError, match=cause):
            CliRunner().invoke(spoor, ["export", *map(str, arguments)], catch_exceptions=False)
    assert kept.read_text() == "mine"
