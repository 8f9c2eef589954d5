"""Cypher: hunts, procedures and the graph's schema. All of it passes the read-only gate."""

from typing import Annotated, cast

import strawberry
from strawberry.scalars import JSON

from ...core.errors import InputError, hint
from ...graph.gate import DEFAULT_LIMITS, Limits
from ...queries.hunts import hunt as hunts
from ...queries.hunts import schema as hunts_schema
from ...queries.hunts.saved import SavedQuery
from ..context import Info
from ..derive import types

Parameters = Annotated[
    JSON | None, strawberry.argument(description="An object with a value for each `$name`.")
]
MaxRows = Annotated[int, strawberry.argument(description=f"Up to {DEFAULT_LIMITS.rows}.")]

DEFAULT_ROWS = 1000


@types.field("Query")
def hunt(
    info: Info, query: str, parameters: Parameters = None, max_rows: MaxRows = DEFAULT_ROWS
) -> hunts.HuntResult:
    """Runs read-only Cypher, or the saved hunt of that name."""
    return hunts.hunt(info.context.store, query, _by_name(parameters), _limits(max_rows))


@types.field("Query")
def saved_hunts(info: Info) -> hunts.Hunts:
    """The saved hunts, by topic and name."""
    return hunts.saved_hunts(info.context.store)


@types.field("Query")
def procedures(info: Info) -> list[SavedQuery]:
    """The read-only queries behind spoor's own answers."""
    return hunts.procedures(info.context.store).procedures


@types.field("Query")
def call_procedure(
    info: Info, name: str, parameters: Parameters = None, max_rows: MaxRows = DEFAULT_ROWS
) -> hunts.HuntResult:
    """Runs one of `procedures`."""
    known = {each.name: each for each in procedures(info)}
    if name not in known:
        raise InputError(f"there is no procedure {name!r}.{hint(name, [*known])}")
    return hunts.run_saved(info.context.store, known[name], _by_name(parameters), _limits(max_rows))


@types.field("Query")
def graph_schema() -> hunts_schema.GraphSchema:
    """The labels, relationships and properties that a hunt can use."""
    return hunts_schema.graph_schema()


def _by_name(parameters: object) -> dict[str, object]:
    if not isinstance(parameters, dict | None):
        raise InputError("parameters must be an object")
    return cast(dict[str, object], parameters or {})


def _limits(rows: int) -> Limits:
    if not 1 <= rows <= DEFAULT_LIMITS.rows:
        raise InputError(f"maxRows must be from 1 to {DEFAULT_LIMITS.rows}, not {rows}")
    return Limits(rows=rows)
