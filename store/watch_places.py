"""Where a watched run keeps its files, beside the evidence.

spool/RUN/    its run folder, until it is finished
watched/RUN/  what a later watch of it needs, and the alerts that were pushed
"""

import shutil
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import InputError
from ..ingest.evidence.store import EvidenceStore

FEED_NAME = "alerts.jsonl"


def spools(evidence: EvidenceStore) -> Path:
    return evidence.root.with_name("spool")


def watched(evidence: EvidenceStore) -> Path:
    return evidence.root.with_name("watched")


class WatchPlaces:
    def __init__(self, evidence: EvidenceStore, run: str) -> None:
        name = evidence.folder(run).name
        self._run = run
        self.spool = spools(evidence) / name
        self.kept = watched(evidence) / name
        self.feed = self.kept / FEED_NAME
        self.state = self.kept / "state.json"
        self.manifest = self.kept / "manifest.json"
        self.live_mark = self.kept / "live"

    @property
    def live(self) -> bool:
        return self.live_mark.exists()

    @contextmanager
    def held(self) -> Generator[None]:
        """Raises InputError if a watch of the run is under way."""
        from filelock import FileLock, Timeout

        for root in (self.spool.parent, self.kept.parent):
            root.mkdir(mode=0o700, parents=True, exist_ok=True)  # Raw logs can hold secrets.
        lock = FileLock(self.kept.with_name(f".{self.kept.name[-10:]}.lock"), timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"{self._run} is being watched: stop that `spoor watch` first"
            ) from None
        try:
            yield
        finally:
            lock.release()

    def remove(self) -> None:
        if self.kept.exists():
            with self.held():
                for folder in (self.spool, self.kept):
                    shutil.rmtree(folder, ignore_errors=True)
