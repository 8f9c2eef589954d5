"""A run's typed nodes and edges as the rows that Neo4j holds, and back."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from ..core.values import fit, stored
from ..provenance import entities
from ..provenance.edges import Act, Reuse
from ..provenance.entities import Entity
from ..provenance.run_graph import RunGraph
from . import schema

ACT_VALUES = tuple(schema.ACTS[0].properties)
FLOW_VALUES = ("kind", "grade", "held", "evidence")

_PROPERTIES = {node.label: tuple(node.properties) for node in (*schema.ENTITIES, schema.VERSION)}
# What only a build needs, and a class cannot do without.
_UNSTORED: dict[str, Any] = {"tick": 0, "endpoint": 0, "object": None, "time": None, "name": ""}


class NodeRow(NamedTuple):
    label: str
    properties: dict[str, Any]


class EdgeRow(NamedTuple):
    """`source` and `target` are each a node's `seq`."""

    type: str
    source: int
    target: int
    properties: dict[str, Any]


def label_of(entity: Entity) -> str:
    return type(entity).__name__


def node_row(entity: Entity) -> NodeRow:
    label = label_of(entity)
    properties = {
        name: fit(value)
        for name in _PROPERTIES[label]
        if (value := getattr(entity, name, None)) is not None
    }
    return NodeRow(label, properties)


def entity_of(label: str, properties: dict[str, Any]) -> Entity:
    kind: type[Entity] = getattr(entities, label)
    given = _UNSTORED | properties
    return kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})


def actor_of(act: Act) -> int:
    assert act.actor, "only a Run has acts without an actor"
    return act.actor.seq


def other_rows(graph: RunGraph) -> list[EdgeRow]:
    """The edges that are neither acts nor flows."""
    rows = [
        EdgeRow(e.type, e.source.seq, e.target.seq, _cited(e.grade, e.evidence))
        for e in graph.others
    ]
    return rows + [_reuse_row(reuse) for reuse in graph.reuses]


def edge_rows(graph: RunGraph) -> Iterator[EdgeRow]:
    """All edges in one form. The loader has quicker ones for acts and flows."""
    for source, target, *values in graph.flows:
        yield EdgeRow("FLOWS", source, target, stored(zip(FLOW_VALUES, values, strict=True)))
    for act in graph.acts:
        properties = stored((name, getattr(act, name)) for name in ACT_VALUES)
        yield EdgeRow(act.verb, actor_of(act), act.object.seq, properties)
    yield from other_rows(graph)


def _cited(grade: str | None, evidence: str) -> dict[str, Any]:
    return {"grade": grade, "evidence": evidence} if grade else {}


def _reuse_row(reuse: Reuse) -> EdgeRow:
    own = stored((name, getattr(reuse, name)) for name in ("text", "score", "novel", "directive"))
    cited = _cited("inferred", reuse.turn.evidence)
    return EdgeRow("REUSES", reuse.turn.seq, reuse.source.seq, own | cited)
