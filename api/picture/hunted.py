"""Chooses what to draw of a hunt's rows: the nodes, relationships and paths in their cells."""

from collections.abc import Iterator
from typing import Any, cast

from ...queries.browsing.models import ENTITIES
from ...queries.browsing.reader import EDGE_TYPES
from ...queries.hunts.hunt import HuntResult
from ...queries.nodes import MAX_LABEL, kind_of, node_id
from .model import Graph, PictureEdge, PictureNode
from .words import FLOWS

MAX_NODES = 200

Element = dict[str, Any]

_NAMING = ("name", "id", "object", "reason", "sha256")
_KEYS = {
    "node": {"element", "id", "labels", "properties"},
    "relationship": {"element", "id", "type", "from", "to", "properties"},
}


def of_hunt(result: HuntResult) -> Graph:
    graph = Graph("The result of a hunt")
    elements = list(_elements(result.rows))
    found = {each["id"]: each for each in elements if each["element"] == "node"}
    nodes = {id: graph.add(_box(node)) for id, node in list(found.items())[:MAX_NODES]}
    graph.omitted = len(found) - len(nodes)
    for each in elements:
        if each.get("from") in nodes and each["to"] in nodes:
            graph.join(_arrow(each, nodes[each["from"]], nodes[each["to"]]))
    return graph


def _elements(value: object) -> Iterator[Element]:
    if isinstance(value, dict):
        cell = cast(Element, value)
        if cell.keys() == _KEYS.get(str(cell.get("element"))):
            yield cell
        else:
            yield from _elements(list(cell.values()))
    elif isinstance(value, list):
        for item in cast(list[object], value):
            yield from _elements(item)


def _box(node: Element) -> PictureNode:
    stored, label = node["properties"], next(iter(node["labels"]), "Node")
    name = str(next((stored[key] for key in _NAMING if stored.get(key)), label))
    run = stored.get("run") if label in ENTITIES else None
    return PictureNode(
        id=node_id(run, stored["seq"]) if run else node["id"],
        kind=kind_of(label),
        name=name,
        label=(stored.get("command") or name)[:MAX_LABEL],
        run=run,
    )


def _arrow(edge: Element, source: PictureNode, target: PictureNode) -> PictureEdge:
    stored, type = edge["properties"], edge["type"]
    declared = (type, EDGE_TYPES[type].meaning if type in EDGE_TYPES else "")
    label, meaning = FLOWS.get(stored.get("kind"), declared)
    return PictureEdge.model_validate(
        {
            "id": f"{source.id}>{target.id}",
            "from": source.id,
            "to": target.id,
            "label": label,
            "meaning": meaning,
            "grade": stored.get("grade"),
            "reference": stored.get("evidence"),
            "run": target.run or source.run,
        }
    )
