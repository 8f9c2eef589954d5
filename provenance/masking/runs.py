"""Masks one run: its graph as it is loaded, and its evidence as it is shown."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.durable import sync
from ...ingest.evidence.store import EvidenceRecord, EvidenceStore
from .masker import Masker, Unmasked

if TYPE_CHECKING:
    from ..header import Header
    from ..run_graph import RunGraph

KEY_NAME = ".mask-key"
BATCH = 2000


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
            sync(new.name)
            os.link(new.name, path)
    return path.read_bytes()[:32]


def kept_key(root: Path) -> bytes | None:
    """The key of the evidence store at `root`, if it has one. Nothing is made."""
    return _key(root) if (root / KEY_NAME).exists() else None


def mask_run(masker: Masker, graph: "RunGraph", header: "Header") -> None:
    """Masks all recorded text of a finished run, in place."""
    changes = masker.changes(
        text
        for _, _, value in _recorded(graph, header)
        for text in ([value] if isinstance(value, str) else value)
    )
    for holder, name, value in _recorded(graph, header) if changes else ():
        if isinstance(value, str):
            setattr(holder, name, changes.get(value, value))
        else:
            setattr(holder, name, [changes.get(text, text) for text in value])
    for reuse in graph.reuses:
        reuse.text = masker.excerpt(reuse.text)


def _recorded(graph: "RunGraph", header: "Header") -> Iterator[tuple[object, str, str | list[str]]]:
    for holder in (header, *graph.nodes):
        for name in holder.TEXTS:
            if value := getattr(holder, name):
                yield holder, name, value
    yield from ((act, "spelled", act.spelled) for act in graph.acts if act.spelled)


def masked_lines(masker: Masker, lines: Iterable[str]) -> Iterator[str]:
    """For lines of JSON, which stay valid."""
    rest = iter(lines)
    while batch := list(islice(rest, BATCH)):
        changes = masker.changes(batch)
        yield from (changes.get(line, line) for line in batch)
