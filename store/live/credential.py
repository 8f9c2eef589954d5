"""The token that senders give to the receivers."""

import os
import re
import secrets

from ...core.errors import InputError
from ...ingest.evidence.store import EvidenceStore
from ..watch_places import watched

VARIABLE = "SPOOR_WATCH_TOKEN"


def sender_token(evidence: EvidenceStore) -> str:
    """One that is drawn is kept, so that senders need no new one after a restart."""
    if given := os.environ.get(VARIABLE, "").strip():
        if not re.fullmatch(r"[!-~]+", given):
            raise InputError(f"{VARIABLE} must be printable ASCII, with no space")
        return given
    path = watched(evidence) / ".token"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if not file.tell():
            file.write(f"{secrets.token_urlsafe(24)}\n")
        file.seek(0)
        return file.readline().strip()
