"""Vets targets in several processes, since reading and judging their trials takes a core."""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import Event, Thread
from typing import ParamSpec, TypeVar, cast

from ...core.errors import EnvironmentFault, InputError, SpoorError
from ...queries.vetting.dossier import Dossier
from ...runner.orchestrator import Interrupts
from ...runner.vetting.stage import Cancelled, Setting
from ...runner.vetting.target import Target
from ..store import Store
from .examination import ModelTrial
from .vet import as_given, vet

POLL_SECONDS = 0.1

# A spawned Python would import from the working folder, which may be a target's.
_FORK = multiprocessing.get_context("fork")

P = ParamSpec("P")
T = TypeVar("T")


class TrialPool(ThreadPoolExecutor):
    """Runs at most `jobs` tasks at a time, over all processes that are forked after it is made."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._slots = _FORK.Semaphore(jobs)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        def in_turn() -> T:
            with self._slots:
                return fn(*args, **kwargs)

        return super().submit(in_turn)


@dataclass(frozen=True)
class Workers:
    _processes: ProcessPoolExecutor

    def vet(
        self,
        targets: Sequence[Target],
        model: ModelTrial | None = None,
        *,
        fresh: bool,
        interrupts: Interrupts,
        refused: list[InputError],
        progress: Callable[[str], None],
    ) -> list[Dossier]:
        """In the order of the targets, without those whose error it puts in `refused`."""
        distinct = {target.fingerprint: target for target in targets}
        futures = {k: self._processes.submit(_vet, t, model, fresh) for k, t in distinct.items()}
        pending = set(futures.values())
        while pending:
            progress(f"Trying ({len(futures) - len(pending)} of {len(futures)} done)")
            done, pending = wait(pending, POLL_SECONDS)
            if interrupts.cancel.is_set():
                raise Cancelled
            for error in (future.exception() for future in done):
                if error and not isinstance(error, InputError):
                    raise error
        dossiers: list[Dossier] = []
        for target in targets:
            try:
                dossiers.append(as_given(futures[target.fingerprint].result(), target))
            except InputError as error:
                refused.append(InputError(str(error), file=target.path))
        return dossiers


@contextmanager
def start_workers(setting: Setting, count: int, scratch: Path) -> Generator[Workers]:
    """To be called before this process has a thread or a store, neither of which can be forked."""
    shared = Interrupts(cast(Event, _FORK.Event()), cast(Event, _FORK.Event()))
    terms = (replace(setting, interrupts=shared), scratch)
    processes = ProcessPoolExecutor(count, _FORK, _begin, terms)
    try:
        processes.submit(int).result()
        yield Workers(processes)
    except BrokenProcessPool:
        raise EnvironmentFault("a process that tried a target was killed") from None
    finally:
        shared.cancel.set()
        shared.abort.set()
        processes.shutdown(cancel_futures=True)


_setting: Setting
"""In a worker."""


def _begin(setting: Setting, scratch: Path) -> None:
    global _setting
    _setting = setting
    tempfile.tempdir = str(scratch)  # A worker ends without clearing up.
    signal.signal(signal.SIGINT, _leave_to_parent)
    Thread(target=_end_with_parent, daemon=True).start()


def _leave_to_parent(*_: object) -> None:
    """A signal that is simply ignored would stay so in trials."""


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


@cache
def _store() -> Store:
    return Store.open()


def _vet(target: Target, model: ModelTrial | None, fresh: bool) -> Dossier:
    try:
        return vet(_store(), _setting, target, model, fresh=fresh)
    except SpoorError as error:
        # Not every subclass can be unpickled.
        plain = InputError if isinstance(error, InputError) else EnvironmentFault
        raise plain(str(error)) from None
