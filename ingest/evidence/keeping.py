"""Takes files into the evidence store, without reading again one that is there already."""

import hashlib
import os
import time
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from ..source import Source, file_state
from .store import EvidenceStore, KeptFile

INDEX = ".seen"
SETTLED = 20_000_000
"""Nanoseconds after a change within which another may leave a file's times as they are."""


class _Seen(BaseModel):
    state: list[int]
    run: str
    kept: KeptFile


def keep(evidence: EvidenceStore, run: str, source: Source, *, log: bool) -> KeptFile:
    real = os.fsencode(os.path.realpath(source.path))
    note = evidence.root / INDEX / hashlib.sha256(real).hexdigest()[:32]
    now, state = time.time_ns(), file_state(source.path)
    with suppress(OSError, ValidationError):
        seen = _Seen.model_validate_json(note.read_bytes())
        if seen.state == state and share(evidence, seen.run, run, seen.kept):
            return seen.kept.model_copy(update={"name": source.name, "log": log})
    kept = evidence.keep(run, source, log=log)
    if state == file_state(source.path) and abs(now - state[-1]) > SETTLED:
        note.parent.mkdir(exist_ok=True)
        note.write_text(_Seen(state=state, run=run, kept=kept).model_dump_json())
    return kept


def share(evidence: EvidenceStore, holder: str, run: str, kept: KeptFile) -> bool:
    """Gives a run another's copy, by a hard link. False if that is gone, or cannot be linked."""
    blob = evidence.folder(run) / kept.blob
    blob.parent.mkdir(exist_ok=True)
    with suppress(OSError):
        os.link(evidence.folder(holder) / kept.blob, blob)
    return blob.exists()
