"""Puts runs into the store, and takes them out. Evidence and graph change under one lock."""

import gc
import json
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import NamedTuple, TypeVar

from neo4j import ManagedTransaction

from ..core.errors import EnvironmentFault, InputError, SpoorError, of_run, together
from ..core.garbage import no_collections
from ..core.values import storable
from ..graph import changes, hidden
from ..graph.database import Database, Work
from ..graph.format import change, lock
from ..graph.hidden_write import write_hidden
from ..graph.judgements import acknowledge
from ..graph.links import link, linked_readers, linked_runs
from ..graph.loader import delete_run
from ..graph.procedures import Row, call
from ..graph.watchdog import Watchdog
from ..ingest.evidence.annotations import Annotations
from ..ingest.evidence.store import EvidenceRecord, EvidenceStore
from ..ingest.recording import Recording
from ..queries.answers import Ingested, Loaded, call_counts
from ..queries.stored_run import StoredRun, unknown_run
from ..queries.time_limit import rule_seconds
from .extensions import Extensions
from .intake import take_in
from .staging import Staged
from .watch_places import WatchPlaces

T = TypeVar("T")

BATCH_RUNS = 50
BATCH_ELEMENTS = 20_000
"""Small runs share a transaction until it has this many nodes and edges."""

Job = tuple[str, Recording | None]
"""A run, with the recording to take in; without one it is remade from its evidence."""


class PartlyLoaded(InputError):
    """Some items were bad. `answer` tells of the rest, which were loaded."""

    def __init__(self, answer: Ingested, errors: list[InputError]) -> None:
        super().__init__(str(together(errors)))
        self.answer = answer


class _Batch(NamedTuple):
    unchanged: list[Loaded]
    staged: list[Staged]
    failure: SpoorError | None = None
    """It ends the load, but does not take the runs before it along."""


@dataclass(frozen=True)
class Loading:
    database: Database
    evidence: EvidenceStore
    extensions: Extensions

    def load(
        self,
        jobs: list[Job],
        progress: Callable[[str], None],
        refused: list[InputError] | None = None,
    ) -> list[Loaded]:
        """Given `refused`, it puts there the error of each bad run, and goes on."""
        # Loaders take the locks of a batch in one order, so that none waits for another in a ring.
        waiting = sorted(dict(jobs).items(), key=lambda job: job[0], reverse=True)
        total, done = len(waiting), list[Loaded]()

        def report(run: str) -> None:
            progress(f"Loading {run} ({total - len(waiting)} of {total})")

        # One batch is written while the next is built. Its locks are held until it is written.
        with no_collections(), ExitStack() as earlier, ThreadPoolExecutor(1) as writer:
            writing: Future[list[Loaded]] = writer.submit(list)
            while waiting:
                with ExitStack() as locks:
                    batch = self._batch(waiting, locks, report, refused)
                    done += [*writing.result(), *batch.unchanged]
                    earlier.close()
                    if waiting and not batch.failure and not any(s.large for s in batch.staged):
                        writing = writer.submit(self._write, batch.staged)
                        earlier.push(locks.pop_all())
                    else:
                        done += self._write(batch.staged)
                        writing = writer.submit(list)
                if batch.failure:
                    raise batch.failure
                del batch
                if waiting:
                    gc.collect(0)
        loaded = {each.run: each for each in done}
        return [loaded[run] for run in dict(jobs) if run in loaded]

    def _batch(
        self,
        waiting: list[Job],
        locks: ExitStack,
        report: Callable[[str], None],
        refused: list[InputError] | None,
    ) -> _Batch:
        """Takes jobs off the end of `waiting`."""
        names = [run for run, _ in waiting[-BATCH_RUNS:]]
        known = self.database.read(partial(_states, runs=names), runs=set(names))
        unchanged: list[Loaded] = []
        staged: list[Staged] = []
        for _ in names:
            if _size(staged) >= BATCH_ELEMENTS:
                break
            run, recording = waiting.pop()
            report(run)
            try:
                locks.enter_context(self.evidence.changing(run))
                if ready := self._stage(run, recording, known.get(run)):
                    staged.append(ready)
                else:
                    unchanged.append(_loaded(known[run], unchanged=True))
            except SpoorError as failure:
                if refused is None or not isinstance(failure, InputError):
                    return _Batch(unchanged, staged, failure)
                refused.append(of_run(failure, run))
        return _Batch(unchanged, staged)

    def _stage(self, run: str, recording: Recording | None, known: Row | None) -> Staged | None:
        """None if the store has this very run already."""
        kept = self.evidence.record(run) if known or not recording else None
        record = take_in(self.evidence, recording) if recording else kept
        if record is None:
            raise self.database.read(partial(unknown_run, run=run))
        # `known` was read before the lock was taken; the kept record shows a change since.
        if recording and known and kept and self._is_current(known, kept, record):
            if record != kept:
                self.evidence.commit(record)
            if hidden.is_large(known["events"]):
                hidden.sweep(self.database)  # A load may have been cut short before its sweep.
            return None
        staged = Staged.of(self.evidence, record, recording, self.extensions)
        # If the write is cut short, the evidence is safe and loading again finishes the job.
        self.evidence.commit(record)
        return staged

    def _is_current(self, known: Row, kept: EvidenceRecord, record: EvidenceRecord) -> bool:
        return (
            known["digest"] == kept.digest == record.digest
            and known["overlays"] == self.extensions.stamps
            and bool(known["live"]) == WatchPlaces(self.evidence, record.run).live
        )

    def _write(self, staged: list[Staged]) -> list[Loaded]:
        if not staged:
            return []
        large = [each for each in staged if each.large]
        watchdog = Watchdog(self.database, rule_seconds())

        def write(tx: ManagedTransaction) -> tuple[list[Row], bool]:
            if large:
                hidden.take_turn(tx, self.database)
            ahead = {each.run: write_hidden(self.database, each.graph) for each in large}
            lock(tx)
            old = _states(tx, [each.run for each in staged])
            runs, changed = list[Row](), set[str]()
            with self._replacing(tx):
                for each in staged:
                    writer, touched = each.write_graph(tx, old.get(each.run), ahead.get(each.run))
                    runs.append(each.write_judgement(writer, self.extensions, watchdog))
                    changed |= touched
            changes.note(tx, changed)
            return runs, any(hidden.is_large(run["events"]) for run in old.values())

        transact = partial(self._transact, write, watchdog.mark)
        try:
            runs, left_over = watchdog.run(transact) if self.extensions.has_queries else transact()
        except Exception:
            with suppress(Exception):  # The first failure is the one to tell.
                if large:
                    hidden.sweep(self.database)
            raise
        if left_over:
            hidden.sweep(self.database)
        return [_loaded(run) for run in runs]

    def _transact(self, work: Work[T], mark: str) -> T:
        """A rehearsal overrides this and `_replacing`."""
        return self.database.write(work, mark=mark)

    def _replacing(self, tx: ManagedTransaction) -> AbstractContextManager[None]:
        return nullcontext()

    def remove(self, runs: tuple[str, ...]) -> None:
        # This mark lets the same command finish what a killed one began, with some runs gone.
        begun = self.evidence.root / f".removing-{sha256(ascii(sorted(runs)).encode()).hexdigest()}"
        present = self.database.read(partial(_states, runs=list(runs)), runs=set(runs))
        for run in () if begun.exists() else runs:
            if run not in present and self.evidence.record(storable(run)) is None:
                raise self.database.read(partial(unknown_run, run=run))
        for run in runs:
            WatchPlaces(self.evidence, run).remove()
            with self.evidence.changing(run):
                begun.touch()
                change(self.database, partial(_remove, run=run))
                self.evidence.forget(run)
        if self.database.read(hidden.any_hidden):
            hidden.sweep(self.database)
        begun.unlink(missing_ok=True)

    def annotate(self, run: str, edit: Callable[[Annotations], None]) -> Annotations:
        self.database.read(lambda tx: StoredRun(tx, run), runs={run})
        with self.evidence.changing(run):
            record = self.evidence.record(run)
            if record is None:
                raise EnvironmentFault(f"the evidence of {run} is not in {self.evidence.root}")
            edit(record.annotations)
            self.evidence.commit(record)
            change(self.database, partial(_annotate, run=run, annotations=record.annotations))
        return record.annotations


def _size(staged: list[Staged]) -> int:
    return sum(each.size for each in staged)


def _states(tx: ManagedTransaction, runs: list[str]) -> dict[str, Row]:
    return {row["run"]["id"]: row["run"] for row in call(tx, "store/states", runs=runs)}


def _annotate(tx: ManagedTransaction, run: str, annotations: Annotations) -> None:
    call(tx, "store/set_run", run=run, values=annotations.properties())
    acknowledge(tx, run, annotations.acknowledged)
    changes.note(tx, [run])


def _remove(tx: ManagedTransaction, run: str) -> None:
    readers, linked = linked_readers(tx, run), linked_runs(tx, run)
    old = _states(tx, [run]).get(run)
    delete_run(tx, run, large=bool(old and hidden.is_large(old["events"])))
    changes.note(tx, {run, *linked, *link(tx, readers)})


def _loaded(run: Row, unchanged: bool = False) -> Loaded:
    given = {"run": run["id"], "unchanged": unchanged, "accounts": json.loads(run["accounts"])}
    seen: dict[str, object] = {"calls": call_counts(run), "unseen": run.get("unseen") or []}
    return Loaded.model_validate(run | given | seen)
