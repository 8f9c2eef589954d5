"""Events as columns, in which form they pickle several times as fast as one by one."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import fields
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple

from .events import Event, PathRef


class _Table(NamedTuple):
    kind: type[Any]
    size: int
    columns: "dict[str, list[Any] | _Table]"


class Batch(NamedTuple):
    order: list[type[Event]]
    tables: list[_Table]


def pack(events: list[Event]) -> Batch:
    by_kind: defaultdict[type[Event], list[Event]] = defaultdict(list)
    for event in events:
        by_kind[type(event)].append(event)
    return Batch(list(map(type, events)), list(map(_table, by_kind.values())))


def unpack(batch: Batch) -> Iterator[Event]:
    by_kind = {table.kind: iter(_rows(table)) for table in batch.tables}
    return map(next, map(by_kind.__getitem__, batch.order))


def _table(rows: list[Any]) -> _Table:
    columns: dict[str, list[Any] | _Table] = {}
    for field in fields(rows[0]):
        values = list(map(attrgetter(field.name), rows))
        columns[field.name] = _table(values) if field.type is PathRef else values
    return _Table(rows[0].__class__, len(rows), columns)


def _rows(table: _Table) -> list[Any]:
    rows = list(map(object.__new__, repeat(table.kind, table.size)))
    for name, column in table.columns.items():
        values = _rows(column) if isinstance(column, _Table) else column
        deque(map(setattr, rows, repeat(name), values), maxlen=0)
    return rows
