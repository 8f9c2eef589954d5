"""A run, or a slice of it, in formats that other tools read."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, get_args

from ...core.errors import EnvironmentFault, InputError
from ...graph.procedures import Row, call
from ...ingest.canonical import to_line
from ...ingest.evidence.store import EvidenceRecord
from ...provenance.machine.excerpts import read_run
from ...provenance.masking.runs import masked_lines, masker_for
from ..answers import Edge, Slice
from ..nodes import node_fields, node_id
from ..reader import StoreReader
from ..slices import slice_of
from ..stored_run import StoredRun
from .formats import Graph, dot, graphml, prov

Format = Literal["prov", "graphml", "dot", "jsonl"]

_WRITERS = {"prov": prov, "graphml": graphml, "dot": dot}


def export(
    store: StoreReader, run: str, format: Format, name: str | None = None, *, forward: bool = False
) -> str:
    """The run, or with `name` its slice, as one document."""
    return "".join(export_pieces(store, run, format, name, forward=forward))


def export_pieces(
    store: StoreReader,
    run: str,
    format: Format,
    name: str | None = None,
    *,
    forward: bool = False,
    timeout: float | None = None,
) -> Iterator[str]:
    """The same document in pieces. Bad arguments fail before the first is asked for."""
    if format not in get_args(Format):
        raise InputError(f"{format!r} is no format; there are {', '.join(get_args(Format))}")
    if forward and name is None:
        raise InputError("a forward slice needs a name to start from")
    part = None
    if name is not None:
        part = _sliced(store, slice_of(store, run, name, forward=forward, timeout=timeout))
    if format == "jsonl":
        record = _record(store, run)
        events = read_run(store.evidence, record).events()
        cited = part and _cited(part, run)
        wanted = (e for e in events if cited is None or f"{e.source}:{e.line}" in cited)
        lines = (to_line(event).decode() for event in wanted)
        return masked_lines(masker_for(store.evidence, record), lines)
    return _WRITERS[format](part or store.ask(run, lambda scope, _: _whole(scope)))


def export_manifest(store: StoreReader, run: str) -> str:
    """The `run.json` with which the run's exported events load as the same run."""
    # These name the original's files, and the copy should not replace the original.
    own = {"run", "attachments", "conversation", "selection"}
    record = _record(store, run)
    manifest = record.declared()
    for leak in manifest.leaks:
        leak.evidence = None
    text = json.dumps(manifest.model_dump(exclude=own, exclude_unset=True), indent=2) + "\n"
    return masker_for(store.evidence, record).text(text)


def _record(store: StoreReader, run: str) -> EvidenceRecord:
    record = store.evidence.record(store.ask(run, lambda scope, _: scope.run))
    if record is None:
        raise EnvironmentFault(f"the evidence of {run} is not in {store.evidence.root}")
    return record


def _whole(scope: StoredRun) -> Graph:
    rows = scope.call("flows")
    edges: dict[tuple[str, str, str], Edge] = {}
    for row in rows:
        target = node_id(scope.run, row["node"]["seq"])
        for flow in row["sources"]:
            ends = {"from": node_id(scope.run, flow["seq"]), "to": target}
            edges.setdefault((ends["from"], target, flow["kind"]), Edge.model_validate(flow | ends))
    return Graph(scope.run, dict(_attributes(row["node"]) for row in rows), [*edges.values()])


def _sliced(store: StoreReader, part: Slice) -> Graph:
    numbers: defaultdict[str, list[int]] = defaultdict(list)
    for node in part.nodes:
        numbers[node.run].append(int(node.id.rpartition("/")[2]))
    rows = store.read(
        lambda tx: [
            r for run in numbers for r in call(tx, "details", run=run, numbers=numbers[run])
        ],
        runs=set(numbers),
    )
    nodes = dict(_attributes(row["node"]) for row in rows)
    return Graph(part.run, {node.id: nodes[node.id] for node in part.nodes}, part.edges)


def _attributes(node: Row) -> tuple[str, Row]:
    fields = node_fields(dict.fromkeys(("command", "tool", "role")) | node)
    id = fields.pop("id")
    return id, {key: value for key, value in sorted((node | fields).items()) if value != []}


def _cited(graph: Graph, run: str) -> set[str | None]:
    own = {id: node for id, node in graph.nodes.items() if node["run"] == run}
    of_edges = {edge.evidence for edge in graph.edges if edge.to in own}
    return of_edges | {node.get("evidence") for node in own.values()}
