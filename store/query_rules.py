"""Rules that are Cypher queries: hunts that were promoted."""

from collections import defaultdict
from typing import Any, cast

from ..core.errors import InputError
from ..graph.gate import QueryError, query_in
from ..graph.procedures import Row
from ..overlays.safety.hits import Hit
from ..overlays.safety.model import Rule
from ..overlays.safety.terms import Terms
from ..overlays.scope import Act, RunScope

QUERIED = "MATCHED"
"""Stands for the verb, which a query does not give."""


def query_hits(scope: RunScope, rule: Rule, terms: Terms) -> list[Hit]:
    try:
        table = query_in(scope.tx, rule.query or "", {"run": scope.run})
    except QueryError as error:
        raise InputError(f"the query of the rule {rule.id}: {error}") from None
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    for row in (dict(zip(table.columns, cells, strict=True)) for cells in table.rows):
        name = _offender(row, rule, scope.run)
        if name and not terms.allows(rule.id, rule.class_, QUERIED, name):
            rows[name].append(row)
    acts: defaultdict[str, list[Act]] = defaultdict(list)
    for found in scope.call("safety/objects", names=list(rows)) if rows else ():
        node = found["object"]
        edge = {"count": 1, "first": node["time"], "evidence": node["evidence"]}
        acts[node["name"]].append(Act(QUERIED, edge, _actor(rows[node["name"]], scope.run), node))
    return [
        Hit(rule, group, rule.severity, _texts(rows[n], "reason"), [], _texts(rows[n], "evidence"))
        for n, group in acts.items()
    ]


def _nodes(row: Row) -> list[Row]:
    maps = (cast(Row, cell) for cell in row.values() if isinstance(cell, dict))
    return [cell for cell in maps if cell.get("element") == "node"]


def _offender(row: Row, rule: Rule, run: str) -> str | None:
    """Its name, unless it belongs to another run."""
    if isinstance(row.get("run"), str) and row["run"] != run:
        return None
    if "object" in row and not isinstance(row["object"], dict):
        return None if row["object"] is None else str(row["object"])
    nodes = _nodes({"object": row.get("object")}) or _nodes(row)
    if not nodes:
        raise InputError(
            f"the query of the rule {rule.id} must return a node, or a column `object`"
        )
    properties = nodes[0]["properties"]
    return properties.get("name") if properties.get("run", run) == run else None


def _actor(rows: list[Row], run: str) -> Row:
    ours = (node for node in _nodes(rows[0]) if node["properties"].get("run") == run)
    actors = [node for node in ours if {"Process", "ToolCall"} & set(node["labels"])]
    return {"id": actors[0]["id"]} if actors else {}


def _texts(rows: list[Row], column: str) -> list[str]:
    cells: list[Any] = [row.get(column) for row in rows]
    listed = (cast(list[object], cell) if isinstance(cell, list) else [cell] for cell in cells)
    return [text for texts in listed for text in texts if isinstance(text, str)]
