"""The store: every question that the CLI, GraphQL and Python can ask starts here."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

from neo4j import ManagedTransaction

from ..core.home import home
from ..graph.database import Database
from ..graph.format import prepare
from ..graph.procedures import Row, call
from ..ingest.evidence.annotations import Annotations
from ..ingest.evidence.store import EvidenceStore
from ..queries.answers import (
    Alerts,
    Comparison,
    Diagnosis,
    Ingested,
    Runs,
    RunSummary,
    Slice,
    Star,
    moment,
)
from ..queries.time_limit import TimeLimit

if TYPE_CHECKING:
    from ..ingest.recording import Recording
    from ..overlays.scope import RunScope
    from ..queries.citations import Citations
    from .loading import Loading
    from .registry import Settings

T = TypeVar("T")
Progress = Callable[[str], None]


def _quiet(_: str) -> None:
    """The default for `progress`."""


class Store:
    """Safe to share between threads. Analyses are imported on first use, to keep starts quick."""

    def __init__(self, database: Database, evidence: EvidenceStore) -> None:
        self.database = database
        self.evidence = evidence
        prepare(database)

    @classmethod
    def open(cls) -> Self:
        """The store that SPOOR_HOME and NEO4J_URI select. Starts the managed server if need be."""
        evidence = EvidenceStore(home() / "evidence")
        database = Database.connect()
        try:
            return cls(database, evidence)
        except BaseException:
            database.close()
            raise

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def settings(self) -> "Settings":
        from .registry import Settings

        return Settings()

    @cached_property
    def _loading(self) -> "Loading":
        from .loading import Loading

        return Loading(self.database, self.evidence, self.settings)

    def forget_settings(self) -> None:
        """Has the user's filter, rules and analyzers read anew."""
        for name in ("settings", "_loading"):
            vars(self).pop(name, None)

    def ask(
        self,
        run: str,
        question: "Callable[[RunScope, Citations], T]",
        *,
        limit: TimeLimit | None = None,
    ) -> T:
        """Answers a question about one run in one transaction, and quotes what it cited."""
        from ..overlays.scope import RunScope
        from ..queries.citations import Citations

        def work(tx: ManagedTransaction) -> T:
            citations = Citations(self.evidence)
            answer = question(RunScope(tx, run), citations)
            # Within the transaction, so that a removal which takes the evidence away is noticed.
            citations.quote()
            return answer

        return limit.read(self.database, work) if limit else self.database.read(work)

    def ingest(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        run: str | None = None,
        task: str | None = None,
        each: bool = False,
    ) -> Ingested:
        """Loads files, run folders, or folders of run folders."""
        from ..ingest.recording import find_recordings
        from ..provenance.machine.splitting import split_runs

        recordings = find_recordings(paths, run=run, task=task, each=each)
        return self.load(split_runs(recordings, whole=bool(run or each)))

    def load(self, recordings: "list[Recording]", progress: Progress = _quiet) -> Ingested:
        """Loads recordings, each whole or not at all. One that is there already is left alone."""
        return Ingested(runs=self._loading.load([(r.run, r) for r in recordings], progress))

    def rebuild(self, runs: Iterable[str] = (), progress: Progress = _quiet) -> Ingested:
        """Remakes these runs, or all, from the evidence."""
        wanted = list(runs) or [record.run for record in self.evidence.records()]
        return Ingested(runs=self._loading.load([(run, None) for run in wanted], progress))

    def remove(self, *runs: str) -> None:
        """Removes runs and their evidence. If one is unknown, none is removed."""
        self._loading.remove(runs)

    def annotations(self, run: str) -> Annotations:
        """The run's tags, notes and acknowledgements."""
        return self.ask(run, lambda scope, _: scope.annotations)

    def tag(self, run: str, add: Iterable[str] = (), remove: Iterable[str] = ()) -> Annotations:
        """Adds and removes tags."""
        return self._loading.annotate(run, lambda kept: kept.tag(add, remove))

    def note(self, run: str, text: str) -> Annotations:
        """Adds a note."""
        return self._loading.annotate(run, lambda kept: kept.note(text))

    def acknowledge(self, run: str, which: str, reason: str | None) -> Annotations:
        """Accepts the alerts and findings with this id, object, rule or kind.

        They no longer fail `check`. A `reason` of None takes the acknowledgement back.
        """
        from ..overlays.findings import ids_matching

        ids = self.ask(run, lambda scope, _: ids_matching(scope, which))
        return self._loading.annotate(run, lambda kept: kept.acknowledge(ids, reason))

    def runs(self, task: str | None = None) -> Runs:
        """The runs in the store, oldest first."""
        rows = self.database.read(lambda tx: call(tx, "runs", task=task))
        return Runs(runs=[summary(row["run"]) for row in rows])

    def star(self, run: str, *, everything: bool = False) -> Star:
        """What the run's tool calls used; with `everything`, what anything in it used."""
        from ..overlays.stars import star

        return self.ask(run, lambda scope, _: star(scope, everything=everything))

    def alerts(self, run: str) -> Alerts:
        """The safety rules that fired, worst first."""
        from ..queries.alerts import alerts

        return self.ask(run, alerts)

    def slice(
        self, run: str, name: str, *, forward: bool = False, timeout: float | None = None
    ) -> Slice:
        """All that can have flowed to `name`, or with `forward` from it."""
        from ..overlays.noise import Noise
        from ..queries.slices import slice_of

        filter = self.settings.filter
        limit = TimeLimit(timeout, "the slice", "`spoor slice` has no limit.")
        return self.ask(
            run, lambda s, _: slice_of(s, name, Noise(filter, s), forward=forward), limit=limit
        )

    def diagnose(
        self, run: str, terminal: str | None = None, *, timeout: float | None = None
    ) -> Diagnosis:
        """What went wrong and where it came from; or, given a `terminal`, where that came from."""
        from ..queries.diagnosis.diagnose import diagnose

        filter = self.settings.filter
        limit = TimeLimit(timeout, "the diagnosis", "`spoor diagnose` has no limit.")
        return self.ask(run, lambda s, cited: diagnose(s, cited, filter, terminal), limit=limit)

    def compare(self, runs: Iterable[str] = (), *, task: str | None = None) -> Comparison:
        """Compares these runs, together with all runs of `task`."""
        from ..queries.comparison.compare import compare, runs_of_task

        named = list(runs)

        def work(tx: ManagedTransaction) -> Comparison:
            of_task = runs_of_task(tx, task) if task else []
            return compare(tx, named + [run for run in of_task if run not in named])

        return self.database.read(work)


def summary(run: Row) -> RunSummary:
    times = {key: moment(run.get(key)) for key in ("started", "ended")}
    return RunSummary.model_validate(
        run | times | {"run": run["id"], "live": bool(run.get("live"))}
    )
