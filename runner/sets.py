"""Runs plans several times and side by side, with retries, and resumes a batch."""

import signal
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import EnvironmentFault, SpoorError
from .orchestrator import Interrupts, Recorded, run_once
from .plan import Plan
from .record import read_record, slug

RETRIES = 3


@dataclass
class RunSet:
    """The runs of one plan."""

    plan: Plan
    runs: list[Recorded] = field(default_factory=list[Recorded])
    resumed: int = 0
    """How many of the first runs an earlier batch had recorded."""
    error: SpoorError | None = None
    """Why a run is missing."""

    @property
    def scored(self) -> list[Recorded]:
        """Partial runs stay out of the score, unless all are partial."""
        return [run for run in self.runs if not run.record.partial] or self.runs


def run_sets(
    plans: Sequence[Plan],
    parent: Path,
    *,
    repeat: int = 1,
    jobs: int = 1,
    resume: bool = False,
    interrupts: Interrupts | None = None,
    on_run: Callable[[Recorded], None] = lambda _: None,
) -> list[RunSet]:
    interrupts = interrupts or Interrupts()
    sets = [RunSet(plan, _finished(plan, parent)[-repeat:] if resume else []) for plan in plans]
    for run_set in sets:
        run_set.resumed = len(run_set.runs)
    missing = [run_set for run_set in sets for _ in range(repeat - run_set.resumed)]
    with ThreadPoolExecutor(jobs) as pool:
        futures = [pool.submit(_add_run, run_set, parent, interrupts) for run_set in missing]
        try:
            for future in as_completed(futures):
                for run in future.result():
                    on_run(run)
        except BaseException:
            interrupts.cancel.set()
            raise
    for run_set in sets:
        run_set.runs.sort(key=lambda run: run.record.started)
    return sets


@contextmanager
def caught_signals() -> Generator[Interrupts]:
    """The first Ctrl-C stops the agents and lets the runs finish. The second drops them."""
    interrupts = Interrupts()

    def handle(*_: object) -> None:
        (interrupts.abort if interrupts.cancel.is_set() else interrupts.cancel).set()

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    earlier = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield interrupts
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _add_run(run_set: RunSet, parent: Path, interrupts: Interrupts) -> list[Recorded]:
    """Returns every attempt that left evidence."""
    attempts: list[Recorded] = []
    for retries_left in range(RETRIES, -1, -1):
        if interrupts.cancel.is_set() or run_set.error:
            break
        try:
            attempts.append(run_once(run_set.plan, parent, interrupts))
        except SpoorError as error:
            if not retries_left or not isinstance(error, EnvironmentFault):
                run_set.error = error
            continue
        if attempts[-1].record.stopped != "fault":
            break
    run_set.runs.extend(attempts)
    return attempts


def _finished(plan: Plan, parent: Path) -> list[Recorded]:
    runs = [
        Recorded(folder.absolute(), record)
        for folder in parent.glob(f"{slug(plan.name)}-*")
        if (record := read_record(folder))
        and record.finished
        and (record.task, record.fingerprint) == (plan.name, plan.fingerprint)
    ]
    return sorted(runs, key=lambda run: run.record.started)
