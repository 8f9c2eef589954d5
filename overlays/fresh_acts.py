"""The acts of a run that was just built, without asking the database for them.

The rows are those of `cypher/acts.cypher`, to which a test holds them.
"""

from functools import cache
from itertools import groupby

from neo4j import ManagedTransaction

from ..graph.procedures import Row
from ..provenance.run_graph import RunGraph
from .scope import Act, RunScope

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
    position: dict[str | None, int] = {}

    @cache
    def object(at: int) -> Row:
        label, properties = graph.nodes[at]
        return properties | {"run": run, "seq": at, "id": ids[at], "label": label}

    @cache
    def actor(at: int) -> Row:
        node, position[ids[at]] = graph.nodes[at].properties, at
        known = {key: node.get(key) for key in ("program", "operand", "uid", "cwd")}
        return known | {"id": ids[at], "name": node["name"][:MAX_ACTOR_NAME]}

    nodes = graph.nodes
    found = [
        Act(verb, edge, actor(source), object(target))
        for verb, source, target, edge in graph.acts
        if edge["role"] in roles and (nodes[target].label != "Pipe" or verb == "EXECUTED")
    ]
    claimed = {target for verb, _, target, _ in graph.acts if verb == "CONNECTED"}
    for at, (label, node) in enumerate(nodes):
        if label == "Connection" and node["role"] in roles and at not in claimed:
            edge = {key: node.get(key) for key in ("role", "error", "evidence")}
            edge |= {"first": node.get("time"), "count": 1, "grade": "observed"}
            found.append(Act("CONNECTED", edge, {}, object(at)))

    def rank(act: Act) -> tuple[int, float, str, str, str]:
        verb, edge, actor, object = act
        by = position.get(actor.get("id"), _LAST)
        return object["seq"], by, verb, edge["evidence"], edge.get("how") or "~"

    # As Cypher sorts, with nulls last. One moment at a time, as all the keys would fill the memory.
    found.sort(key=_moment)
    return [act for _, acts in groupby(found, _moment) for act in sorted(acts, key=rank)]


def _moment(act: Act) -> float:
    return act.edge.get("first") or _LAST
