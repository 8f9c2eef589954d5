"""The acts of a run that was just built, without asking the database for them.

The rows are those of `cypher/acts.cypher`, to which a test holds them.
"""

from functools import cache

from neo4j import ManagedTransaction

from ..graph import schema
from ..graph.build.run_graph import RunGraph
from ..graph.procedures import Row
from .scope import Act, RunScope

_VERBS = {edge.type for edge in schema.ACTS}
_LAST = float("inf")
MAX_ACTOR_NAME = 500


class FreshScope(RunScope):
    def __init__(
        self, tx: ManagedTransaction, properties: Row, graph: RunGraph, ids: dict[int, str]
    ) -> None:
        super().__init__(tx, properties["id"], properties)
        self._graph, self._ids = graph, ids
        self._listed: dict[frozenset[str], list[Act]] = {}

    def acts(self, roles: list[str]) -> list[Act]:
        if (wanted := frozenset(roles)) not in self._listed:
            self._listed[wanted] = _acts(self.run, self._graph, self._ids, roles)
        return self._listed[wanted]


def _acts(run: str, graph: RunGraph, ids: dict[int, str], roles: list[str]) -> list[Act]:
    """`ids` are the nodes' element ids, by position."""

    @cache
    def object(at: int) -> Row:
        label, properties = graph.nodes[at]
        return properties | {"run": run, "seq": at, "id": ids[at], "label": label}

    @cache
    def actor(at: int) -> Row:
        node = graph.nodes[at].properties
        known = {key: node.get(key) for key in ("program", "operand", "uid", "cwd")}
        return known | {"id": ids[at], "name": node["name"][:MAX_ACTOR_NAME]}

    found: list[tuple[float, Act]] = []
    claimed: set[int] = set()
    for verb, source, target, edge in graph.edges:
        if verb == "CONNECTED":
            claimed.add(target)
        if verb in _VERBS and edge["role"] in roles:
            shown = verb == "EXECUTED" or graph.nodes[target].label != "Pipe"
            found += [(source, Act(verb, edge, actor(source), object(target)))] if shown else []
    for at, (label, node) in enumerate(graph.nodes):
        if label == "Connection" and node["role"] in roles and at not in claimed:
            edge = {key: node.get(key) for key in ("role", "error", "evidence")}
            edge |= {"first": node.get("time"), "count": 1, "grade": "observed"}
            found.append((_LAST, Act("CONNECTED", edge, {}, object(at))))
    return [act for _, act in sorted(found, key=_in_order)]


def _in_order(entry: tuple[float, Act]) -> tuple[float, int, float, str, str, str]:
    """As Cypher sorts, with nulls last."""
    actor, (verb, edge, _, object) = entry
    how = edge.get("how") or "~"
    return edge.get("first") or _LAST, object["seq"], actor, verb, edge["evidence"], how
