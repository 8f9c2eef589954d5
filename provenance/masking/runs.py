"""Masks one run: its graph as it is loaded, and its evidence as it is shown."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ...ingest.evidence.store import EvidenceRecord, EvidenceStore
from .masker import Masker, Unmasked

if TYPE_CHECKING:
    from ..run_graph import RunGraph

KEY_NAME = ".mask-key"
BATCH = 2000

_OURS = ("id", "digest", "evidence", "grade", "kind", "role", "syscall", "annotations", "tags")


def masker_for(evidence: EvidenceStore, record: EvidenceRecord | None = None) -> Masker:
    """Without a record it still masks all that the patterns find."""
    if record and not record.declared().mask_secrets:
        return Unmasked(b"")
    return Masker(_key(evidence.root), record.masks if record else ())


def _key(root: Path) -> bytes:
    path = root / KEY_NAME
    if not path.exists():
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=root, buffering=0) as new, suppress(FileExistsError):
            new.write(os.urandom(32))
            os.fsync(new.fileno())
            os.link(new.name, path)
    return path.read_bytes()[:32]


def mask_run(
    evidence: EvidenceStore, record: EvidenceRecord, graph: "RunGraph", properties: dict[str, Any]
) -> None:
    """Masks the finished rows and the Run node's `properties`, and notes the masks in `record`."""
    record.masks = []
    masker = masker_for(evidence, record)
    excerpts = [edge.properties for edge in graph.others if edge.type == "REUSES"]
    spelled = (edge.properties for edge in graph.acts if "spelled" in edge.properties)
    rows = [properties, *(node.properties for node in graph.nodes), *spelled]
    changes = masker.changes(text for row in rows for text in _texts(row))
    for row in rows if changes else ():
        for name, value in row.items():
            if isinstance(value, str) and name not in _OURS:
                row[name] = changes.get(value, value)
            elif isinstance(value, list):
                row[name] = [changes.get(text, text) for text in cast(list[str], value)]
    for row in excerpts:
        row["text"] = masker.excerpt(row["text"])
    record.masks = sorted(masker.known)


def _texts(row: dict[str, Any]) -> Iterator[str]:
    for name, value in row.items():
        if name in _OURS:
            continue
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            yield from cast(list[str], value)


def masked_lines(masker: Masker, lines: Iterable[str]) -> Iterator[str]:
    """For lines of JSON, which stay valid."""
    rest = iter(lines)
    while batch := list(islice(rest, BATCH)):
        changes = masker.changes(batch)
        yield from (changes.get(line, line) for line in batch)
