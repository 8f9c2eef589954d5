"""The finished graph of one run, as plain rows for the loader."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...ingest.manifest import Manifest
from .. import schema
from ..values import MAX_NAME, fit, storable, stored
from .draft import Act, Draft, Edge
from .entities import Connection, Entity, Process, ToolCall, Turn
from .intervals import flow_intervals
from .reuse import find_reuse
from .versions import Versions

_PROPERTIES = {node.label: tuple(node.properties) for node in schema.ENTITIES}


class NodeRow(NamedTuple):
    label: str
    properties: dict[str, Any]


class EdgeRow(NamedTuple):
    """`source` and `target` are positions in the list of nodes."""

    type: str
    source: int
    target: int
    properties: dict[str, Any]


@dataclass
class RunGraph:
    manifest: Manifest
    """With everything that could be inferred filled in."""
    views: list[str]
    gaps: list[str]
    started: int | None
    ended: int | None
    nodes: list[NodeRow] = field(default_factory=list[NodeRow])
    edges: list[EdgeRow] = field(default_factory=list[EdgeRow])


def finish(graph: RunGraph, draft: Draft, turns: list[Turn]) -> None:
    """Folds the draft into `graph`'s rows, and empties it on the way to make room for them."""
    said = list(_through_the_model(turns))
    first = _add_nodes_and_flows(graph, draft, said)
    for acts in _by_actor(draft):
        graph.edges += _fold(acts, first)
    for edge in (*_lineage(draft), *draft.edges, *said):
        ends = first[edge.source], first[edge.target]
        graph.edges.append(EdgeRow(edge.type, *ends, stored(edge.properties.items())))
    if "syscalls" not in graph.views:
        _grade_as_declared(graph.edges)


def _add_nodes_and_flows(graph: RunGraph, draft: Draft, said: list[Edge]) -> dict[Entity, int]:
    """Returns the position of each entity's own node."""
    intervals = list(flow_intervals(draft))
    draft.holds, draft.intervals = [], []
    versions = Versions(intervals)
    first: dict[Entity, int] = {}
    for entity in draft.entities:
        own = first[entity] = len(graph.nodes)
        graph.nodes.append(node_row(entity))
        for at in range(own + 1, own + 1 + versions.current(entity).version):
            graph.nodes.append(NodeRow(schema.VERSION.label, {}))
            graph.edges.append(EdgeRow("VERSION_OF", at, own, {}))
            graph.edges.append(_flow(at - 1, at, "version", "observed", None))
    for ((source, out_of), (target, into)), by in versions.flows.items():
        start, end = first[source] + out_of, first[target] + into
        graph.edges.append(_flow(start, end, by.kind, by.grade, by.evidence, by.held))
    # Nothing flows into a call but from earlier turns, so these need no versions.
    for edge in [*said, *(edge for edge in draft.edges if edge.type == "RETURNED")]:
        reuse = edge.type == "REUSES"
        source, target = (edge.target, edge.source) if reuse else (edge.source, edge.target)
        ends = first[source] + versions.current(source).version, first[target]
        cited = edge.properties["grade"], edge.properties["evidence"]
        graph.edges.append(_flow(*ends, "reuse" if reuse else "output", *cited))
    return first


def _grade_as_declared(edges: list[EdgeRow]) -> None:
    """Without syscalls nothing was observed, and a call's processes needed no join."""
    for type, _, _, properties in edges:
        joined = type == "LAUNCHED" or properties.get("kind") in ("launch", "output")
        if joined or properties.get("grade") == "observed":
            properties["grade"] = "declared"


def node_row(entity: Entity) -> NodeRow:
    label = type(entity).__name__
    properties = {
        name: fit(value)
        for name in _PROPERTIES[label]
        if (value := getattr(entity, name, None)) is not None
    }
    if label == "Process":
        properties["program"] = properties["program"][:MAX_NAME]
    else:
        properties["name"] = properties["name"][:MAX_NAME]
    return NodeRow(label, properties)


def _flow(
    source: int, target: int, kind: str, grade: str, evidence: str | None, held: bool = False
) -> EdgeRow:
    properties = {"kind": kind, "grade": grade, "held": held}
    if evidence:
        properties["evidence"] = storable(evidence)
    return EdgeRow("FLOWS", source, target, properties)


def _by_actor(draft: Draft) -> Iterator[list[Act]]:
    acts: defaultdict[Entity, list[Act]] = defaultdict(list)
    for act in draft.acts:
        acts[act.actor].append(act)
    draft.acts = []
    return map(acts.pop, list(acts))


def _fold(acts: list[Act], position: dict[Entity, int]) -> Iterable[EdgeRow]:
    """One actor's acts. Most edges are these, so properties are made storable as they are set."""
    actor = acts[0].actor
    source, role = position[actor], actor.role if isinstance(actor, Process) else "tool"
    folded: dict[tuple[object, ...], EdgeRow] = {}
    for act in acts:
        key = act.verb, act.target, act.error, act.spelled, act.how, act.value
        if edge := folded.get(key):
            edge.properties["count"] += act.how != "inherited"
            if act.time:
                edge.properties["last"] = fit(act.time)
        else:
            folded[key] = EdgeRow(act.verb, source, position[act.target], _first_of_kind(act, role))
    return folded.values()


def _first_of_kind(act: Act, role: str) -> dict[str, Any]:
    properties = {
        "count": 0 if act.how == "inherited" else 1,
        "role": act.role or role,
        "grade": act.grade,
        "evidence": storable(act.evidence),
    }
    if act.time is not None:
        properties["first"] = fit(act.time)
    if act.time:
        properties["last"] = properties["first"]
    if act.syscall is not None:
        properties["syscall"] = storable(act.syscall)
    error = act.error or (act.target.error if isinstance(act.target, Connection) else None)
    if error is not None:
        properties["error"] = storable(error)
    if act.spelled is not None:
        properties["spelled"] = storable(act.spelled)
    if act.how is not None:
        properties["how"] = act.how
    if act.value is not None:
        properties["value"] = fit(act.value)
    return properties


def _lineage(draft: Draft) -> Iterator[Edge]:
    for process in draft.all(Process):
        if process.parent:
            cited = {"grade": "observed", "evidence": process.evidence}
            yield Edge("SPAWNED", process.parent, process, cited)
    for call in draft.all(ToolCall):
        if call.process:
            cited = {"grade": "inferred", "evidence": call.process.evidence}
            yield Edge("LAUNCHED", call, call.process, cited)


def _through_the_model(turns: list[Turn]) -> Iterator[Edge]:
    for turn, reuses in find_reuse(turns):
        for reuse in reuses:
            shared = {
                name: getattr(reuse, name) for name in ("text", "score", "novel", "directive")
            }
            cited = {"grade": "inferred", "evidence": turn.evidence}
            yield Edge("REUSES", turn, reuse.source, shared | cited)
