import itertools
import random
from xml.etree import ElementTree

import pytest

from agentspoor.api.picture.drawing import draw
from agentspoor.api.picture.graphs import expand, of_diagnosis, of_slice
from agentspoor.api.picture.hunted import of_hunt
from agentspoor.api.picture.layout import arrange
from agentspoor.api.picture.shapes import outline
from agentspoor.api.picture.words import fitted
from agentspoor.core.errors import InputError
from agentspoor.graph.schema import ENTITIES
from agentspoor.queries.hunts.hunt import hunt
from agentspoor.queries.nodes import kind_of
from support.browser import MARKED_PATH, MARKUP


def parts(svg, attribute):
    return {e.get(attribute): e for e in ElementTree.fromstring(svg).iter() if e.get(attribute)}


@pytest.mark.slow
def test_any_graph_is_laid_out_in_layers_without_overlap_and_always_alike():
    for seed in range(400):
        chance = random.Random(seed)
        nodes = [str(n) for n in range(chance.choice([2, 3, 5, 9, 20, 40]))]
        links = [tuple(chance.sample(nodes, 2)) for _ in range(chance.randrange(3 * len(nodes)))]
        layout = arrange(nodes, links)
        assert layout == arrange(nodes, links)
        assert sorted(layout.places) == sorted(nodes)
        assert {frozenset(link) for link in links} == {frozenset(link) for link in layout.bends}
        for (a, b), bends in layout.bends.items():
            assert layout.places[a].layer + len(bends) + 1 == layout.places[b].layer
        for p, q in itertools.pairwise(sorted(layout.places.values())):
            assert p.layer != q.layer or q.lane - p.lane > 0.99


@pytest.mark.parametrize("inward", [True, False])
def test_a_tree_is_drawn_without_crossings_or_bends(inward):
    chance = random.Random(1)
    links = [(str(n), str(chance.randrange(n)))[:: 1 if inward else -1] for n in range(1, 100)]
    layout = arrange([str(n) for n in range(100)], links)
    assert not any(layout.bends.values())
    steps = sorted((layout.places[a], layout.places[b]) for a, b in links)
    assert [end for _, end in steps] == sorted(end for _, end in steps)


def test_a_node_stands_midway_below_those_that_lead_to_it():
    places = arrange(["a", "b", "c"], [("a", "c"), ("b", "c")]).places
    assert places == {"a": (0, 0), "b": (0, 1), "c": (1, 0.5)}


def test_a_long_link_passes_beside_the_boxes():
    layout = arrange(["a", "b", "c"], [("a", "b"), ("b", "c"), ("a", "c")])
    [bend] = layout.bends["a", "c"]
    assert abs(bend.lane - layout.places["b"].lane) > 0.5


def test_a_loop_does_not_turn_the_path_round():
    places = arrange(["c", "b", "a"], [("c", "b"), ("b", "c"), ("a", "b")]).places
    assert [places[node].layer for node in "abc"] == [0, 1, 2]


def test_kinds_differ_in_shape_and_grades_in_line(recorded):
    assert len({outline(kind_of(each.label), 200, 40) for each in ENTITIES}) == len(ENTITIES)
    picture = draw(of_diagnosis(recorded.diagnose("plant-2")))
    drawn = parts(picture.svg, "data-edge")
    lines = {
        (edge.grade, drawn[edge.id].find("*[@class='shaft']").get("stroke-dasharray"))
        for edge in picture.edges
    }
    assert {grade for grade, _ in lines} >= {"observed", "inferred"}
    assert len({grade for grade, _ in lines}) == len({dash for _, dash in lines}) == len(lines)


def test_a_diagnosis_is_drawn_whole(recorded):
    diagnosis = recorded.diagnose("exfil")
    picture = draw(of_diagnosis(diagnosis))
    steps = diagnosis.origins[0].path + diagnosis.payloads[0].path
    assert set(parts(picture.svg, "data-node")) == {step.id for step in steps}
    assert {node.role: node.name for node in picture.nodes if node.role} == {
        "origin": diagnosis.origins[0].name,
        "payload": "/home/agent/.ssh/id_rsa",
        "terminal": "stats.collector.test",
    }
    assert "No safety rule fired." in draw(of_diagnosis(recorded.diagnose("cite-1"))).svg
    with pytest.raises(InputError, match="no origin number 99"):
        of_diagnosis(diagnosis, 99)


def test_a_slice_is_cut_to_the_nodes_that_bytes_came_by(recorded):
    slice = recorded.slice("exfil", "stats.collector.test")
    near = of_slice(slice, 25)
    assert "/home/agent/.ssh/id_rsa" in {node.name for node in near.nodes.values()}
    assert (len(near.nodes), len(near.edges), near.omitted) == (25, 24, len(slice.nodes) - 25)
    assert not any("libc" in node.name for node in of_slice(slice).nodes.values())
    whole = of_slice(slice, everything=True)
    assert set(whole.nodes) == {node.id for node in slice.nodes}
    assert set(whole.edges) == {(edge.from_, edge.to) for edge in slice.edges}
    with pytest.raises(InputError, match="from 1 to 500"):
        of_slice(slice, 501)
    with pytest.raises(InputError, match="at most 25"):
        expand(recorded, near, ["exfil/1"] * 26)


def test_a_hunt_is_drawn_from_any_depth_of_its_cells(recorded):
    query = """MATCH (run:Run {id: 'exfil'})-[r:OF_TASK]->(task)
               RETURN [{inner: run}] AS a, r, task, {element: 'node'} AS lookalike"""
    graph = of_hunt(hunt(recorded, query))
    assert [(n.kind, n.name) for n in graph.nodes.values()] == [("run", "exfil"), ("task", "cite")]
    assert [edge.label for edge in graph.edges.values()] == ["OF_TASK"]


def test_markup_and_controls_leave_a_picture_well_formed(store, marked_up):
    root = ElementTree.fromstring(draw(of_slice(store.slice(marked_up[0], "203.0.113.9"))).svg)
    tags = {each.tag.rpartition("}")[2] for each in root.iter()}
    assert tags == {"svg", "g", "path", "rect", "text", "title"}
    assert f"file: /work/{MARKUP}\\u202e\\x1b.sh" in list(root.itertext())
    assert MARKED_PATH not in list(root.itertext())


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/work/a.txt", "/work/a.txt"),
        ("/home/agent/skills/cite/run.sh", "…/cite/run.sh"),
        ("sh /home/agent/skills/run.sh", "sh …/skills/run.sh"),
        ("curl https://a.test/one/two/three", "curl ht…/two/three"),
        ("one\ntwo", "one ⏎ two"),
        ("語" * 20, "語語語…語語語語語"),
    ],
)
def test_a_label_fits_its_box(text, shown):
    assert fitted(text, 18) == shown


def test_a_quote_needs_a_line_and_stays_within_the_run(api):
    query = 'query($at: String!) { run(id: "exfil") { quote(reference: $at) { text } } }'
    assert "type=" in api.ask(query, at="audit.log.gz:100")["run"]["quote"]["text"]
    assert api.ask(query, at="../cite-1/audit.log.gz:100")["run"]["quote"]["text"] is None
    assert api.error(query, at="audit.log.gz")[0] == "BAD_INPUT"
