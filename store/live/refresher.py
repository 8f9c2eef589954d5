"""Keeps the graph of a live run fresh by loading it whole, as often as that can be afforded."""

import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from . import loader
from .loader import Outcome

LEAST_PAUSE = 0.5
LONGEST_RETRY_PAUSE = 5
PAUSE_PER_SECOND_OF_LOAD = 2
"""So that loads take a third of the time at most, however large the run grows."""


class Refresher:
    def __init__(self, run: str) -> None:
        self._run = run
        self._process: subprocess.Popen[bytes] | None = None
        self._worker = ThreadPoolExecutor(1, "refresher")
        self._pending: Future[Outcome] | None = None
        self._loaded: object = None
        self._due = 0.0

    def step(self, version: object) -> Outcome | None:
        """Never waits. Starts a load if one is due, and gives that of an earlier call once done."""
        if self._pending and self._pending.done():
            outcome, self._pending = self._pending.result(), None
            self._loaded = None if outcome.error else self._loaded
            return outcome
        if not self._pending and version != self._loaded and time.monotonic() >= self._due:
            self._loaded, self._pending = version, self._worker.submit(self._load)
        return None

    def wait(self) -> None:
        """For the load that is under way."""
        if self._pending:
            self._pending.result()

    def load_now(self) -> Outcome:
        return self._worker.submit(self._load).result()

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        self._end_process()
        self._worker.shutdown()

    def _load(self) -> Outcome:
        warm, began = self._process is not None, time.monotonic()
        outcome = self._ask()
        pause = PAUSE_PER_SECOND_OF_LOAD * (time.monotonic() - began) if warm else 0
        pause = min(pause, LONGEST_RETRY_PAUSE) if outcome.error else pause
        self._due = time.monotonic() + max(pause, LEAST_PAUSE)
        return outcome

    def _ask(self) -> Outcome:
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", loader.__name__, self._run],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C asks for a last load.
        )
        assert process.stdin
        assert process.stdout
        with suppress(BrokenPipeError, ValueError):
            process.stdin.write(b"load\n")
            process.stdin.flush()
            return Outcome.model_validate_json(process.stdout.readline())
        self._end_process()
        return Outcome(error=f"the process that loads the run ended with status {process.wait()}")

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError):
                if process.stdin:
                    process.stdin.close()
            process.wait()
            if process.stdout:
                process.stdout.close()
