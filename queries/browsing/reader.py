"""Turns the rows of the `browse` procedures into models and pages."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from neo4j import ManagedTransaction
from neo4j.graph import Node

from ...graph import schema
from ...graph.procedures import Row
from ...provenance.run.routine import Routine
from ..answers import moment
from ..nodes import is_of_skill, node_fields
from ..reader import StoreReader
from ..stored_run import StoredRun
from ..time_limit import TimeLimit
from .models import ENTITIES, Entity, Event, Property, Relationship
from .paging import Key, Page, Window, read_page, read_pages

T = TypeVar("T")

TIMEOUT_SECONDS = 30

NODE_TYPES = {node.label: node for node in schema.ENTITIES}
EDGE_TYPES = {edge.type: edge for edge in schema.EDGE_TYPES}
_TURNS = ("SAID", "CALLED", "RETURNED")


def read(
    store: StoreReader, work: Callable[[ManagedTransaction], T], runs: set[str] | None = None
) -> T:
    return store.read(work, limit=_limit(), runs=runs)


def _limit() -> TimeLimit:
    return TimeLimit(TIMEOUT_SECONDS, "the page")


def browse(store: StoreReader, run: str, work: "Callable[[PageReader], T]") -> T:
    filter = store.settings.filter
    return store.ask(run, lambda s, _: work(PageReader(s, s.routine(filter))), limit=_limit())


class PageReader:
    def __init__(self, scope: StoredRun, routine: Routine) -> None:
        self.scope, self._routine = scope, routine

    def page(
        self,
        procedure: str,
        window: Window,
        shape: Sequence[type],
        make: Callable[[Row], T | None],
        **parameters: object,
    ) -> Page[T]:
        """`shape` gives the types in the procedure's key."""

        def fetch(after: Key, limit: int) -> list[Row]:
            return self.scope.call(f"browse/{procedure}", after=after, limit=limit, **parameters)

        return read_page(window, window.key(*shape), fetch, make)

    def pages(
        self,
        procedure: str,
        seqs: Sequence[int],
        window: Window,
        shape: Sequence[type],
        make: Callable[[Row], T | None],
        **parameters: object,
    ) -> list[Page[T]]:
        """A page below each of the nodes `seqs`, all from one query."""

        def fetch(starts: dict[int, Key], limit: int) -> list[Row]:
            pages = [{"seq": seq, "after": after} for seq, after in starts.items()]
            return self.scope.call(f"browse/{procedure}", pages=pages, limit=limit, **parameters)

        pages = read_pages(window, dict.fromkeys(seqs, window.key(*shape)), fetch, make)
        return [pages[seq] for seq in seqs]

    def node(self, row: Row) -> Entity:
        return self.entity(row["node"])

    def entity(self, node: Node) -> Entity:
        label = next(label for label in node.labels if label in ENTITIES)
        declared, stored = NODE_TYPES[label], dict(node.items())
        fields = stored | node_fields(
            dict.fromkeys(declared.properties) | stored | {"label": label}
        )
        fields |= {
            "meaning": declared.meaning,
            "properties": _properties(stored, schema.OWNED | declared.properties),
            "reference": stored.get("evidence"),
            "routine": self._is_routine(node, changed=False),
            "time": moment(stored.get("time")),
            "ended": moment(stored.get("ended")),
        }
        return ENTITIES[label].model_validate(fields)

    def relationship(self, row: Row) -> Relationship:
        declared, stored = EDGE_TYPES[row["type"]], row["properties"]
        other = self.entity(row["other"])
        return Relationship(
            run=other.run if row["outgoing"] else self.scope.run,
            reference=stored.get("evidence"),
            type=declared.type,
            meaning=declared.meaning,
            outgoing=row["outgoing"],
            other=other,
            grade=stored.get("grade"),
            properties=_properties(stored, declared.properties),
        )

    def event(self, row: Row) -> Event:
        act = row["act"]
        fields = {
            "run": self.scope.run,
            "reference": act.get("evidence"),
            "type": row["type"],
            "time": moment(act.get("first")),
            "nanoseconds": act.get("first"),
            "actor": None if row["actor"] is None else self.entity(row["actor"]),
            "object": self.entity(row["object"]),
            "role": act.get("role") or "tool",
            "grade": act.get("grade") or ("declared" if row["type"] in _TURNS else "observed"),
        }
        return Event.model_validate(act | fields)

    def notable_event(self, row: Row) -> Event | None:
        """None for the routine use of a library, a cache, a folder or the resolver."""
        changed = row["type"] not in ("READ", "EXECUTED")
        return None if self._is_routine(row["object"], changed=changed) else self.event(row)

    def _is_routine(self, node: Node, *, changed: bool) -> bool:
        if "Connection" in node.labels:
            return node["scope"] in ("resolver", "model") or (
                node["scope"] == "unix" and self._routine.covers(node["name"])
            )
        return "File" in node.labels and self._routine.covers(
            node["name"], changed=changed, folder=node["directory"], of_skill=is_of_skill(node)
        )


def _properties(stored: Row, meanings: dict[str, str]) -> list[Property]:
    return [Property(name=n, value=stored[n], meaning=meanings.get(n)) for n in sorted(stored)]
