"""Chooses what to draw of a diagnosis or a slice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, pairwise

from ...core.errors import InputError
from ...core.vocabulary import Grade
from ...queries.answers import Diagnosis, Edge, Node, Slice, Step
from ...queries.browsing import graph as browsing
from ...queries.browsing.paging import MAX_PAGE, Window
from ...store.store import Store
from .model import Graph, PictureEdge, PictureNode
from .words import FLOWS, UNKNOWN_FLOW

MAX_NODES = 500
MAX_EXPANDED = 25
MAX_NEIGHBOURS = 15

_LENGTHS = {"spawn": 4, "launch": 2, "reuse": 2, "change": 2}
_HELD_LENGTH = 12


def of_diagnosis(diagnosis: Diagnosis, origin: int = 0) -> Graph:
    """The path from one origin to the terminal, joined by those of the payloads."""
    if not 0 <= origin < max(len(diagnosis.origins), 1):
        raise InputError(f"the diagnosis has no origin number {origin}")
    graph = Graph(diagnosis.summary, diagnosis.run)
    paths = [("origin", each.path) for each in diagnosis.origins[origin : origin + 1]]
    paths += [("payload", each.path) for each in diagnosis.payloads]
    for role, path in paths:
        if path:
            _add_path(graph, path)
            first = graph.nodes[path[0].id]
            first.role = first.role or role
            graph.nodes[path[-1].id].role = "terminal"
    return graph


def _add_path(graph: Graph, path: list[Step]) -> None:
    for step in path:
        graph.add(_box(step))
    for before, step in pairwise(path):
        cited = step.evidence and f"{step.evidence.file}:{step.evidence.line}"
        edge = _arrow(before.id, step, step.via, step.grade, cited)
        edge.skipped = step.skipped
        graph.join(edge)


def of_slice(slice: Slice, limit: int = MAX_NODES, everything: bool = False) -> Graph:
    """The `limit` nodes nearest the start, as a tree. `everything` adds routine and all edges."""
    if not 1 <= limit <= MAX_NODES:
        raise InputError(f"a picture holds from 1 to {MAX_NODES} nodes, not {limit}")
    way = "from" if slice.forward else "into"
    graph = Graph(f"What can have flowed {way} {slice.name}", slice.run)
    nodes = {node.id: node for node in slice.nodes}
    needed: list[Edge] = []
    for id, edge in _nearest_first(slice, everything):
        if len(graph.nodes) == limit:
            break
        graph.add(_box(nodes[id])).role = None if edge else "start"
        needed += [edge] if edge else []
    for edge in (*needed, *(slice.edges if everything else ())):
        if edge.to in graph.nodes:
            graph.join(_arrow(edge.from_, nodes[edge.to], edge.kind, edge.grade, edge.evidence))
    graph.omitted = len(nodes) - len(graph.nodes)
    return graph


def _nearest_first(slice: Slice, everything: bool) -> Iterator[tuple[str, Edge | None]]:
    """Each node with the edge that led to it. The way that bytes took counts as the nearest."""
    onward: defaultdict[str, list[tuple[str, Edge]]] = defaultdict(list)
    for edge in slice.edges:
        near, far = (edge.from_, edge.to) if slice.forward else (edge.to, edge.from_)
        onward[near].append((far, edge))
    folded = {n.id for n in slice.nodes if n.routine and not (everything or onward[n.id])}
    seen, order = set[str](), count()
    queue: list[tuple[int, int, str, Edge | None]] = [
        (0, next(order), id, None) for id in slice.starts
    ]
    while queue:
        distance, _, id, edge = heappop(queue)
        if id not in seen and not (edge and id in folded):
            seen.add(id)
            yield id, edge
            for far, step in onward[id]:
                length = _HELD_LENGTH if step.held else _LENGTHS.get(step.kind, 1)
                heappush(queue, (distance + length, next(order), far, step))


def expand(store: Store, graph: Graph, ids: Sequence[str]) -> Graph:
    """Adds what flowed directly into and out of each of these nodes, without routine."""
    if len(ids) > MAX_EXPANDED:
        raise InputError(f"at most {MAX_EXPANDED} nodes can be expanded at once")
    for id in ids:
        run, seq = browsing.split_id(id)
        [centre] = browsing.nodes(store, run, [seq])
        if centre is None or id not in graph.nodes:
            continue
        [page] = browsing.relationships(store, run, [seq], Window(MAX_PAGE), ["FLOWS"])
        flows = [flow for flow in page.items if not flow.other.routine]
        new = [*{f.other.id: f.other for f in flows if f.other.id not in graph.nodes}.values()]
        for node in new[:MAX_NEIGHBOURS]:
            graph.add(_box(node))
        graph.omitted += len(new[MAX_NEIGHBOURS:])
        for flow in flows:
            source, target = (centre, flow.other) if flow.outgoing else (flow.other, centre)
            kind = next(each.value for each in flow.properties if each.name == "kind")
            graph.join(_arrow(source.id, target, kind, flow.grade, flow.reference))
    return graph


def _box(node: Node) -> PictureNode:
    return PictureNode(id=node.id, kind=node.kind, name=node.name, label=node.label, run=node.run)


def _arrow(
    source: str, target: Node, kind: str | None, grade: Grade | None, reference: str | None
) -> PictureEdge:
    label, meaning = FLOWS.get(kind or "", UNKNOWN_FLOW)
    ends = {"id": f"{source}>{target.id}", "from": source, "to": target.id, "run": target.run}
    return PictureEdge.model_validate(
        ends | {"label": label, "meaning": meaning, "grade": grade, "reference": reference}
    )
