"""The GraphQL types that wrap another: Relay connections for pages, and entries for maps."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, cast, get_args, get_origin

import strawberry
from strawberry.relay import PageInfo
from strawberry.tools import create_type

from ..queries.browsing.paging import Page

_SCALAR_NAMES = {"str": "String", "bool": "Boolean"}


class _Edge(NamedTuple):
    cursor: str
    node: Any


class _Entry(NamedTuple):
    key: str
    value: Any


def entries(value: object) -> Any:
    if not isinstance(value, Mapping):
        return value
    return [_Entry(k, entries(v)) for k, v in cast(Mapping[str, object], value).items()]


@cache
def entry_type(value: Any) -> type:
    return _record(f"{_name(value)}Entry", "One entry of a map.", key=str, value=value)


@cache
def connection_type(node: Any) -> type:
    edge: Any = _record(f"{_name(node)}Edge", "An item and its place.", cursor=str, node=node)

    @strawberry.field(graphql_type=list[edge], description="The items, each with its cursor.")
    def edges(root: Page[Any]) -> Any:
        return [_Edge(*pair) for pair in zip(root.cursors, root.items, strict=True)]

    @strawberry.field(graphql_type=list[node], description="The items alone.")
    def nodes(root: Page[Any]) -> Any:
        return root.items

    @strawberry.field(description="Go on from `endCursor` for as long as `hasNextPage` holds.")
    def page_info(root: Page[Any]) -> PageInfo:
        return PageInfo(
            has_next_page=root.more,
            has_previous_page=root.window.after is not None,
            start_cursor=next(iter(root.cursors), None),
            end_cursor=root.end,
        )

    @strawberry.field(description="The items on all pages; null where counting would take a scan.")
    def total_count(root: Page[Any]) -> int | None:
        return root.total

    fields: list[Any] = [edges, nodes, page_info, total_count]
    return create_type(f"{_name(node)}Connection", fields, description="One page of a list.")


def _record(name: str, description: str, /, **fields: Any) -> type:
    return strawberry.type(type(name, (), {"__annotations__": fields}), description=description)


def _name(kind: Any) -> str:
    if get_origin(kind) is list:
        return f"{_name(get_args(kind)[0])}List"
    if get_origin(kind):
        return f"Optional{_name(get_args(kind)[0])}"
    name: str = kind.__name__
    return _SCALAR_NAMES.get(name, name[0].upper() + name[1:])
