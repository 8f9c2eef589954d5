"""The reading half of a store, which is all that a query is given."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from neo4j import ManagedTransaction

from ..graph.database import Database, Work
from ..ingest.evidence.store import EvidenceStore
from .time_limit import TimeLimit

if TYPE_CHECKING:
    # Imported late, as every command opens the store and few ask about one run.
    from ..overlays.settings import Settings
    from .citations import Citations
    from .stored_run import StoredRun

T = TypeVar("T")


class StoreReader:
    """Safe to share between threads."""

    def __init__(self, database: Database, evidence: EvidenceStore) -> None:
        self.database = database
        self.evidence = evidence

    @cached_property
    def settings(self) -> "Settings":
        from ..overlays.settings import Settings

        return Settings()

    def read(
        self, work: Work[T], *, limit: TimeLimit | None = None, runs: set[str] | None = None
    ) -> T:
        """One read transaction. Any commit restarts it, or given `runs`, one that changes those."""
        return (limit or TimeLimit(None, "")).read(self.database, work, runs)

    def ask(
        self,
        run: str,
        question: "Callable[[StoredRun, Citations], T]",
        *,
        limit: TimeLimit | None = None,
    ) -> T:
        """Answers a question about one run in one transaction, and quotes what it cited."""
        from .citations import Citations
        from .stored_run import StoredRun

        read_runs: set[str] = set()

        def work(tx: ManagedTransaction) -> T:
            citations = Citations()
            answer = question(StoredRun(tx, run, read_runs=read_runs), citations)
            # Within the transaction, so that a removal which takes the evidence away is noticed.
            citations.quote_kept(self.evidence)
            return answer

        return self.read(work, limit=limit, runs=read_runs)
