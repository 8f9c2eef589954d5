"""Writes a run's graph, and removes it. Each happens in the caller's one transaction."""

from collections.abc import Iterator
from typing import Any

from neo4j import ManagedTransaction

from ..core.manifest import Manifest, Skill
from ..core.values import storable, stored
from ..core.vetting import folder_hash
from ..provenance.edges import Act, Flow
from ..provenance.entities import Connection, File, Version
from ..provenance.run_graph import RunGraph
from . import schema
from .chunks import Edges, write_chunk
from .hidden_write import HiddenRun
from .procedures import call
from .rows import EdgeRow, actor_of, node_row, other_rows

CHUNK = 30_000
"""Nodes and edges in one statement, on average."""


def write_run(
    tx: ManagedTransaction,
    graph: RunGraph,
    properties: dict[str, Any],
    hidden: HiddenRun | None = None,
) -> dict[int, str]:
    """`properties` are the Run node's. Returns the nodes' element ids, by position."""
    run = properties["id"]
    shared, ties = _ties(graph)
    keys = {
        node.label: [key for label, key in shared if label == node.label] for node in schema.SHARED
    }
    [row] = call(tx, "store/write_run", run=stored(properties.items()), shared=keys)
    # Nodes outside the run stand at negative positions: the Run node at -1, then the shared ones.
    merged = {
        (label, key): id for label in keys for key, id in zip(keys[label], row[label], strict=True)
    }
    ids = {-1: row["run"]} | {position: merged[key] for key, position in shared.items()}
    if hidden:
        hidden.reveal(tx, run)
        ids |= hidden.ids
        write_chunk(tx, run, ids, Edges(others=ties))
        return ids
    for positions, edges in _chunks(graph, ties):
        nodes = ((at, node_row(graph.nodes[at])) for at in positions)
        rows = [(label, own | {"run": run, "seq": at}) for at, (label, own) in nodes]
        created = write_chunk(tx, run, ids, edges, rows, positions.start)
        ids.update(zip(positions, created, strict=True))
    return ids


def delete_run(tx: ManagedTransaction, run: str, *, large: bool = False) -> None:
    """A large run is only hidden, and waits for a sweep."""
    [row] = call(tx, "store/hide_run" if large else "store/delete_run", run=run)
    call(tx, "store/drop_unused", nodes=row["shared"])


def _ties(graph: RunGraph) -> tuple[dict[tuple[str, str], int], list[EdgeRow]]:
    """The shared nodes that the run needs, with their positions, and the edges to them."""
    manifest = graph.manifest
    shared: dict[tuple[str, str], int] = {}
    ties: list[EdgeRow] = []

    def tie(source: int, type: str, label: str, key: str, **properties: object) -> None:
        target = shared.setdefault((label, storable(key)[:500]), -2 - len(shared))
        ties.append(EdgeRow(type, source, target, stored(properties.items())))

    if manifest.task:
        tie(-1, "OF_TASK", "Task", manifest.task)
    for name, skill in manifest.skills.items():
        files, digest = skill.files, _digest(skill, manifest)
        tie(-1, "HAS_SKILL", "Skill", name, root=skill.root, files=files, digest=digest)
    before = {storable(path): sha for path, sha in manifest.files_before.items()}
    after = {storable(path): sha for path, sha in manifest.files_after.items()}
    for position, node in enumerate(graph.nodes):
        if isinstance(node, Connection) and node.scope in ("remote", "model"):
            tie(position, "TO", "Host", node.name)
        elif isinstance(node, File):
            if node.existed and node.name in before:
                tie(position, "HAD_CONTENT", "Content", before[node.name], when="before")
            if not node.deleted and node.name in after:
                tie(position, "HAD_CONTENT", "Content", after[node.name], when="after")
    return shared, ties


def _digest(skill: Skill, manifest: Manifest) -> str | None:
    root = skill.root.rstrip("/")
    # A trial's copy may also hold what the target's build made.
    if manifest.vetting and manifest.vetting.root == root and manifest.vetting.hash:
        return manifest.vetting.hash
    paths = {file: f"{root}/{file}" for file in skill.files}
    if not paths or any(path not in manifest.files_before for path in paths.values()):
        return None
    return folder_hash({file: manifest.files_before[path] for file, path in paths.items()})


def _chunks(graph: RunGraph, ties: list[EdgeRow]) -> Iterator[tuple[range, Edges]]:
    """Runs of nodes, each with the edges that need no later node."""
    count = len(graph.nodes)
    step = max(count * CHUNK // max(graph.size, 1), 1)
    runs = [range(start, min(start + step, count)) for start in range(0, count or 1, step)]
    acts, flows = [list[Act]() for _ in runs], [list[Flow]() for _ in runs]
    others = [list[EdgeRow]() for _ in runs]
    owned = (at for at, node in enumerate(graph.nodes) if not isinstance(node, Version))
    for act in graph.acts:
        acts[max(actor_of(act), act.object.seq) // step].append(act)
    for flow in graph.flows:
        flows[max(flow[0], flow[1]) // step].append(flow)
    for edge in (*other_rows(graph), *ties, *(EdgeRow("CONTAINS", -1, at, {}) for at in owned)):
        others[max(edge.source, edge.target, 0) // step].append(edge)
    return zip(runs, map(Edges, acts, flows, others), strict=True)
