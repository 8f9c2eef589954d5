"""The finished graph of one run, as plain rows for the loader."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.manifest import Manifest
from ..core.values import MAX_NAME, fit, storable, stored
from ..graph import schema
from .draft import Access, Draft, Edge
from .entities import Connection, Entity, Process, ToolCall, Turn
from .flow.intervals import flow_intervals
from .flow.reuse import find_reuse
from .flow.versions import Versions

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


Flow = tuple[int, int, str, str, bool, str | None]
"""A FLOWS edge: two positions, then the values of `FLOW_VALUES`. A map would be thrice the size."""
FLOW_VALUES = ("kind", "grade", "held", "evidence")


@dataclass
class RunGraph:
    manifest: Manifest
    """With everything that could be inferred filled in."""
    views: list[str]
    gaps: list[str]
    started: int | None
    ended: int | None
    nodes: list[NodeRow] = field(default_factory=list[NodeRow])
    acts: list[EdgeRow] = field(default_factory=list[EdgeRow])
    flows: list[Flow] = field(default_factory=list[Flow])
    others: list[EdgeRow] = field(default_factory=list[EdgeRow])
    """The edges that are neither acts nor flows."""

    @property
    def size(self) -> int:
        return len(self.nodes) + len(self.acts) + len(self.flows) + len(self.others)

    @property
    def edges(self) -> list[EdgeRow]:
        """All of them in one form, made anew each time."""
        flows = (
            EdgeRow("FLOWS", source, target, stored(zip(FLOW_VALUES, values, strict=True)))
            for source, target, *values in self.flows
        )
        return [*flows, *self.acts, *self.others]


def finish(graph: RunGraph, draft: Draft, turns: list[Turn]) -> None:
    """Folds the draft into `graph`'s rows, and empties it on the way to make room for them."""
    said = list(_through_the_model(turns))
    first = _add_nodes_and_flows(graph, draft, said)
    for acts in _by_actor(draft):
        graph.acts += _fold(acts, first)
    for edge in (*_lineage(draft), *draft.edges, *said):
        ends = first[edge.source], first[edge.target]
        graph.others.append(EdgeRow(edge.type, *ends, stored(edge.properties.items())))
    if "syscalls" not in graph.views:
        _grade_as_declared(graph)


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
            graph.others.append(EdgeRow("VERSION_OF", at, own, {}))
            graph.flows.append((at - 1, at, "version", "observed", False, None))
    position = list(range(len(graph.nodes)))  # so that edges share their numbers
    for ((source, out_of), (target, into)), by in versions.flows.items():
        start, end = position[first[source] + out_of], position[first[target] + into]
        graph.flows.append((start, end, by.kind, by.grade, by.held, storable(by.evidence) or None))
    # Nothing flows into a call but from earlier turns, so these need no versions.
    for edge in [*said, *(edge for edge in draft.edges if edge.type == "RETURNED")]:
        reuse = edge.type == "REUSES"
        source, target = (edge.target, edge.source) if reuse else (edge.source, edge.target)
        ends = first[source] + versions.current(source).version, first[target]
        grade, evidence = edge.properties["grade"], storable(edge.properties["evidence"]) or None
        graph.flows.append((*ends, "reuse" if reuse else "output", grade, False, evidence))
    return first


def _grade_as_declared(graph: RunGraph) -> None:
    """Without syscalls nothing was observed, and a call's processes needed no join."""
    for type, _, _, properties in (*graph.acts, *graph.others):
        if type == "LAUNCHED" or properties.get("grade") == "observed":
            properties["grade"] = "declared"
    for n, (source, target, kind, grade, held, evidence) in enumerate(graph.flows):
        if kind in ("launch", "output") or grade == "observed":
            graph.flows[n] = source, target, kind, "declared", held, evidence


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


def _by_actor(draft: Draft) -> Iterator[list[Access]]:
    acts: defaultdict[Entity, list[Access]] = defaultdict(list)
    for act in draft.acts:
        acts[act.actor].append(act)
    draft.acts = []
    return map(acts.pop, list(acts))


def _fold(acts: list[Access], position: dict[Entity, int]) -> Iterable[EdgeRow]:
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
            properties = vars(_ActProperties(act, role))
            folded[key] = EdgeRow(act.verb, source, position[act.target], properties)
    return folded.values()


class _ActProperties:
    """Only `vars()` of it is kept: such dicts share their keys, and so are a third smaller."""

    def __init__(self, act: Access, role: str) -> None:
        self.count = 0 if act.how == "inherited" else 1
        self.role = act.role or role
        self.grade = act.grade
        self.evidence = storable(act.evidence)
        if act.time is not None:
            self.first = fit(act.time)
        if act.time:
            self.last = self.first
        if act.syscall is not None:
            self.syscall = storable(act.syscall)
        error = act.error or (act.target.error if isinstance(act.target, Connection) else None)
        if error is not None:
            self.error = storable(error)
        if act.spelled is not None:
            self.spelled = storable(act.spelled)
        if act.how is not None:
            self.how = act.how
        if act.value is not None:
            self.value = fit(act.value)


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
