"""Rules that are Cypher queries: hunts that were promoted."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

from ...core.errors import InputError
from ...graph.gate import QueryError, Table
from ...graph.procedures import Row
from ...overlays.safety.allowances import Allowances
from ...overlays.safety.hits import Hit
from ...overlays.safety.model import Rule
from ...provenance.edges import Act
from ...provenance.entities import Process, ToolCall, Version
from ...provenance.run.run import Run

QUERIED = "MATCHED"
"""Stands for the verb, which a query does not give."""


def query_hits(
    rule: Rule, id: str, run: Run, allowed: Allowances, ask: Callable[[str], Table]
) -> list[Hit]:
    """`ask` runs a statement with the run's `id` as `$run`."""
    try:
        table = ask(rule.query or "")
    except QueryError as error:
        raise InputError(f"the query of the rule {rule.id}: {error}") from None
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    for row in (dict(zip(table.columns, cells, strict=True)) for cells in table.rows):
        name = _offender(row, rule, id)
        if name and not allowed.allows(rule.id, rule.class_, QUERIED, name):
            rows[name].append(row)
    acts: defaultdict[str, list[Act]] = defaultdict(list)
    for node in run.nodes if rows else ():
        if node.name in rows and not isinstance(node, Version):
            actor = _actor(rows[node.name][0], id, run)
            evidence, time = getattr(node, "evidence", ""), getattr(node, "time", None)
            acts[node.name].append(Act(QUERIED, actor, node, evidence, first=time))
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


def _actor(row: Row, id: str, run: Run) -> Process | ToolCall | None:
    properties = (node["properties"] for node in _nodes(row))
    seqs: list[int] = [own["seq"] for own in properties if own.get("run") == id and "seq" in own]
    ours = (run.nodes[seq] for seq in seqs)
    return next((node for node in ours if isinstance(node, Process | ToolCall)), None)


def _texts(rows: list[Row], column: str) -> list[str]:
    cells: list[Any] = [row.get(column) for row in rows]
    listed = (cast(list[object], cell) if isinstance(cell, list) else [cell] for cell in cells)
    return [text for texts in listed for text in texts if isinstance(text, str)]
