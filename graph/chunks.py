"""One statement's worth of a run's nodes and edges."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from neo4j import ManagedTransaction

from ..core.errors import EnvironmentFault
from ..provenance.edges import Act, Flow
from .procedures import execute, procedure
from .rows import ACT_VALUES, EdgeRow, actor_of

_values = attrgetter("verb", *ACT_VALUES)
"""Acts and flows go as lists, which cost the server a fifth less than maps."""

NewNode = tuple[str, dict[str, Any]]


class Edges(NamedTuple):
    acts: Sequence[Act] = ()
    flows: Sequence[Flow] = ()
    others: Sequence[EdgeRow] = ()


class _Unprinted(list[Any]):
    """The driver spells out all parameters for its log, even when that is off."""

    def __repr__(self) -> str:
        return f"<{len(self)} rows>"


class _Places(dict[int, int]):
    """A node's place in the statement's list, by its position. Others follow the new nodes."""

    def __missing__(self, position: int) -> int:
        place = self[position] = len(self)
        return place


def write_chunk(
    tx: ManagedTransaction,
    run: str,
    ids: Mapping[int, str],
    edges: Edges,
    nodes: Sequence[NewNode] = (),
    start: int = 0,
) -> list[str]:
    """Nodes from position `start` on, and edges among them and to the nodes in `ids`.

    Returns the element ids of the new nodes.
    """
    at = _Places({start + n: n for n in range(len(nodes))})
    lists: dict[str, list[Any]] = {
        "nodes": list(nodes),
        "acts": [[at[actor_of(a)], at[a.object.seq], *_values(a)] for a in edges.acts],
        "flows": [[at[a], at[b], k, g, held, e] for a, b, k, g, held, e in edges.flows],
        "edges": [[at[a], at[b], type, properties] for type, a, b, properties in edges.others],
        "known": [ids[position] for position in list(at)[len(nodes) :]],
    }
    quiet = {name: _Unprinted(rows) for name, rows in lists.items()}
    # The rows are storable already, so they need not pass through `call`.
    answer = execute(tx, procedure("store/write_chunk").text, {"run": run} | quiet)
    for rows in quiet.values():
        rows.clear()  # The driver keeps them in a cycle, and a load does not look for garbage.
    if not answer:
        raise disturbed()
    return answer[0]["created"]


def disturbed() -> EnvironmentFault:
    return EnvironmentFault("the write of a run was disturbed, and is undone. Load it again.")
