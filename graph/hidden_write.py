"""Writes a large run hidden, in small transactions side by side, and then reveals it in one."""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain

from neo4j import ManagedTransaction

from ..provenance.run_graph import RunGraph
from . import schema
from .chunks import Edges, disturbed, write_chunk
from .database import Database
from .procedures import execute, procedure
from .rows import label_of, node_row, other_rows

PART = 10_000
"""Nodes or edges in one transaction. Larger ones cost the server more for each."""
WRITERS = 2


@dataclass(frozen=True)
class HiddenRun:
    graph: RunGraph
    ids: dict[int, str] = field(default_factory=dict[int, str])
    """The nodes' element ids, by position."""
    mark: str = field(default_factory=lambda: f"/{secrets.token_hex(6)}")
    """Their `run`, by which a writer that lost its turn cannot mistake a reused element id."""

    def reveal(self, tx: ManagedTransaction, run: str) -> None:
        by_label: defaultdict[str, list[str]] = defaultdict(list)
        for position, node in enumerate(self.graph.nodes):
            by_label[label_of(node)].append(self.ids[position])
        size = 0
        for label, nodes in by_label.items():
            parameters = {"run": run, "mark": self.mark, "label": label, "nodes": nodes}
            [row] = execute(tx, procedure("store/reveal").text, parameters)
            size += row["revealed"] + row["edges"]
        # A part is written twice if its connection is lost just as it commits.
        if size != self.graph.size:
            raise disturbed()


def write_hidden(database: Database, graph: RunGraph) -> HiddenRun:
    """The caller must have the turn."""
    hidden = HiddenRun(graph)

    def write_nodes(start: int) -> list[str]:
        nodes = [
            (schema.HIDDEN.label, node_row(node).properties | {"run": hidden.mark, "seq": at})
            for at, node in enumerate(graph.nodes[start : start + PART], start)
        ]
        return database.write(lambda tx: write_chunk(tx, hidden.mark, {}, Edges(), nodes, start))

    def write_edges(edges: Edges) -> None:
        database.write(lambda tx: write_chunk(tx, hidden.mark, hidden.ids, edges))

    writers = ThreadPoolExecutor(WRITERS)
    try:
        created = writers.map(write_nodes, range(0, len(graph.nodes), PART))
        hidden.ids.update(enumerate(chain.from_iterable(created)))
        list(writers.map(write_edges, _parts(graph)))
        return hidden
    finally:
        writers.shutdown(cancel_futures=True)


def _parts(graph: RunGraph) -> Iterator[Edges]:
    """The same stretch of each list, which is much the same stretch of the run and of its nodes."""
    count, rest = graph.size // PART + 1, other_rows(graph)
    for part in range(count):
        acts, flows, others = (
            slice(len(edges) * part // count, len(edges) * (part + 1) // count)
            for edges in (graph.acts, graph.flows, rest)
        )
        yield Edges(graph.acts[acts], graph.flows[flows], rest[others])
