"""One statement's worth of a run's nodes and edges."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from neo4j import ManagedTransaction

from ..ingest.errors import EnvironmentFault
from . import schema
from .build.run_graph import EdgeRow
from .procedures import execute, procedure

# Most edges are these. As lists they cost the server a fifth less than as maps.
ACT_VALUES = tuple(schema.ACTS[0].properties)
FLOW_VALUES = ("kind", "grade", "held", "evidence")
_VERBS = {edge.type for edge in schema.ACTS}
_ENDS = itemgetter(1, 2)

NewNode = tuple[str, dict[str, Any]]


class Chunk:
    """Nodes from position `start` on, and edges among them and to the nodes in `ids`."""

    def __init__(
        self,
        run: str,
        ids: Mapping[int, str],
        edges: Sequence[EdgeRow] = (),
        nodes: Sequence[NewNode] = (),
        start: int = 0,
    ) -> None:
        new = range(start, start + len(nodes))
        ends = dict.fromkeys(chain.from_iterable(map(_ENDS, edges)))
        known = [end for end in ends if end not in new]
        place = {position: n for n, position in enumerate([*known, *new])}
        self._parameters = {
            "run": run,
            "known": [ids[position] for position in known],
            "nodes": nodes,
            **_edge_rows(edges, place),
        }

    def write(self, tx: ManagedTransaction) -> list[str]:
        """Returns the element ids of the new nodes."""
        # The rows are storable already, so they need not pass through `call`.
        for row in execute(tx, procedure("store/write_chunk").text, self._parameters):
            return row["created"]
        raise lost_nodes()


def lost_nodes() -> EnvironmentFault:
    return EnvironmentFault("nodes were deleted while their run was written. Load it again.")


def _edge_rows(edges: Iterable[EdgeRow], place: dict[int, int]) -> dict[str, list[object]]:
    acts: list[object] = []
    flows: list[object] = []
    others: list[object] = []
    for type, source, target, properties in edges:
        if type in _VERBS:
            acts.append([place[source], place[target], type, *map(properties.get, ACT_VALUES)])
        elif type == "FLOWS":
            flows.append([place[source], place[target], *map(properties.get, FLOW_VALUES)])
        else:
            others.append([place[source], place[target], type, properties])
    return {"acts": acts, "flows": flows, "edges": others}
