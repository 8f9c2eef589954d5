"""A time limit on one query of a user's, within a transaction that has none."""

import secrets
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ..core.errors import InputError
from .database import Database
from .gate import GRACE_SECONDS
from .procedures import call

T = TypeVar("T")


class Watchdog:
    """Has the server end the transaction, which frees its locks and undoes it."""

    def __init__(self, database: Database, seconds: float) -> None:
        self.seconds = seconds
        self.mark = secrets.token_hex(8)
        """To begin the transaction with: `tx.setMetaData` fails while an ended query runs on."""
        self._database = database
        self._outcome: Future[Any] = Future()

    def run(self, transact: Callable[[], T]) -> T:
        """The server overlooks the end inside one long expression, so a thread waits for it."""

        def attempt() -> None:
            with suppress(InvalidStateError):  # It was given up.
                try:
                    self._outcome.set_result(transact())
                except BaseException as error:
                    self._outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        return self._outcome.result()

    @contextmanager
    def limit(self, too_slow: InputError) -> Generator[None]:
        """For use within `run`."""
        done, expired = threading.Event(), threading.Event()

        def watch() -> None:
            if done.wait(self.seconds):
                return
            expired.set()
            try:
                self._database.write(lambda tx: call(tx, "store/terminate", mark=self.mark))
            finally:
                if not done.wait(GRACE_SECONDS):
                    with suppress(InvalidStateError):
                        self._outcome.set_exception(too_slow)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
            if expired.is_set():
                raise too_slow from None
