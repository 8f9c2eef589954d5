"""Retention: which runs have outlived their use, and their removal."""

import re
import time
from collections import Counter
from datetime import timedelta

from ...core.errors import InputError
from ...graph.procedures import Row, call
from ...ingest.evidence.store import RECORD
from ...queries.answers import Answer, RunSummary
from ...queries.runs import runs_of_task, summary
from ..store import Progress, Store

_AGE = re.compile(r"(\d{1,5}(?:\.\d+)?) ?([hdwy])")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "y": 365 * 24}


class Pruned(Answer):
    """The runs past their retention, oldest first."""

    removed: bool
    """False if this only shows what would go."""
    runs: list[RunSummary]
    spared: list[str]
    """Those that stay because they are tagged or still live."""


def parse_age(text: str) -> timedelta:
    if not (found := _AGE.fullmatch(text.strip().lower())):
        raise InputError(f"{text!r} is no age. Give one such as 12h, 30d, 8w or 1y.")
    return timedelta(hours=float(found[1]) * _HOURS[found[2]])


def prune(
    store: Store,
    *,
    older_than: timedelta | None = None,
    keep: int | None = None,
    task: str | None = None,
    remove: bool = False,
    progress: Progress | None = None,
) -> Pruned:
    """A run goes only if no given limit keeps it: neither its age nor its task's newest `keep`."""
    if older_than is None and keep is None:
        raise InputError("give --older-than, --keep or both")
    if (keep or 0) < 0 or (older_than or timedelta()) < timedelta():
        raise InputError("an age or a count cannot be negative")
    if task is not None:
        store.read(lambda tx: runs_of_task(tx, task))
    going, spared = list[RunSummary](), list[str]()
    for run in _expired(store, task, older_than, keep):
        # Asked again at the last moment: removals take a while, and others may be at work.
        now = _current(store, run.run) if remove else run
        if now and (now.tags or now.live):
            spared.append(run.run)
        elif now:
            if remove:
                if progress:
                    progress(f"Removing {run.run}")
                store.remove(run.run)
            going.append(run)
    return Pruned(removed=remove, runs=going, spared=spared)


def _expired(
    store: Store, task: str | None, older_than: timedelta | None, keep: int | None
) -> list[RunSummary]:
    dated = [(_time_of(store, run), run) for run in store.runs(task).runs]
    dated.sort(key=lambda pair: (pair[0], pair[1].run))
    now, left = time.time(), Counter(run.task for _, run in dated)
    expired: list[RunSummary] = []
    for moment, run in dated:
        old = older_than is None or now - moment > older_than.total_seconds()
        # Runs with no task are not alike, so no count applies to them.
        surplus = keep is None or (left[run.task] > keep if run.task else older_than is not None)
        left[run.task] -= 1
        if old and surplus:
            expired.append(run)
    return expired


def _time_of(store: Store, run: RunSummary) -> float:
    """A run whose logs have no clock dates from the last change to its record."""
    if moment := run.ended or run.started:
        return moment.timestamp()
    try:
        return (store.evidence.folder(run.run) / RECORD).stat().st_mtime
    except FileNotFoundError:
        return time.time()


def _current(store: Store, run: str) -> RunSummary | None:
    rows: list[Row] = store.read(lambda tx: call(tx, "run", run=run), runs={run})
    return summary(dict.fromkeys(RunSummary.model_fields) | rows[0]["run"]) if rows else None
