"""The connection to Neo4j: an external server if NEO4J_URI names one, else the managed one."""

import logging
import os
import random
import threading
import time
from collections.abc import Callable, Collection, Set
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self, TypeVar

import neo4j
from neo4j.exceptions import DatabaseError, DriverError, Neo4jError

from ..core.errors import EnvironmentFault, InputError
from . import changes
from .procedures import call
from .server import faults
from .server.endpoint import Endpoint, external_endpoint

if TYPE_CHECKING:
    from .server.lease import Lease
    from .server.managed import ManagedServer

T = TypeVar("T")
Work = Callable[[neo4j.ManagedTransaction], T]
Execute = Callable[[neo4j.Session, Work[T]], T]

CONNECT_SECONDS = 5
RETRY_SECONDS = 30
RECONNECTS = 2
FREE_ATTEMPTS = 2
"""Times that a read may be overtaken by a commit before it makes writers wait."""
STALE_SECONDS = 1
"""Older bookmarks are renewed before a read: a commit since then would cost a whole attempt."""

# Without a handler, the driver's own account of a lost connection lands on standard error.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class _Bookmarks(Protocol):
    """The driver's BookmarkManager, whose own type a checker cannot see."""

    def get_bookmarks(self) -> Collection[str]: ...


class _Link(NamedTuple):
    endpoint: Endpoint
    driver: neo4j.Driver
    bookmarks: _Bookmarks
    """The link's own, since those of a store that was deleted would never be reached."""


class _Undo(Exception):
    """Rolls a transaction back."""


class _Failure(BaseException):
    """Carries an error past the driver's rollback, and leaves that to the session as it closes.

    A failed query returns its connection to the pool at once. The driver (6.4) would still roll
    back on it, though another thread may have it by then.
    """

    def __init__(self, error: Exception) -> None:
        self.error = error


class Database:
    """Safe to share between threads. A read sees every earlier write, and no part of another."""

    def __init__(self, source: "Endpoint | Lease") -> None:
        self._source = source
        self._mutex = threading.Lock()
        self._pausing = threading.Lock()
        self._resources = ExitStack()
        if not isinstance(source, Endpoint):
            self._resources.callback(source.release)
        self._link: _Link | None = None
        self._closed = False
        self._heard = 0.0
        self._generation: tuple[set[str], int] = set(), 0
        """The latest that was read, with the bookmarks of that moment."""

    @classmethod
    def connect(cls, source: "Endpoint | ManagedServer | None" = None) -> Self:
        """Connects to `source`, or by default to the server that the environment selects."""
        source = source or external_endpoint()
        database = cls(source if isinstance(source, Endpoint) else _lease(source))
        try:
            faults.check_version(database.product(), database.endpoint)
            # A login does not yet show that the database exists.
            database._catch_up(neo4j.Session.execute_read)
        except BaseException:
            database.close()
            raise
        return database

    @property
    def endpoint(self) -> Endpoint:
        return self._linked().endpoint

    @property
    def driver(self) -> neo4j.Driver:
        """Ask for it each time: a managed server that was restarted may need a new one."""
        return self._linked().driver

    def product(self) -> str:
        """How the server names itself, such as `Neo4j/5.26.30`."""
        return self._retry(lambda: self.driver.get_server_info().agent)  # pyright: ignore[reportUnknownMemberType]

    def read(
        self, work: Work[T], *, timeout: float | None = None, runs: Set[str] | None = None
    ) -> T:
        """Runs `work` in a read transaction. It may run again, so it must do nothing else.

        See `whole` for `runs`.
        """
        answer = partial(self._transact, neo4j.Session.execute_read, work, timeout)
        return self.whole(answer, timeout=timeout, runs=runs)

    def write(self, work: Work[T], *, timeout: float | None = None, mark: str | None = None) -> T:
        """Runs `work` in a write transaction. It may run again, so it must do nothing else.

        By its `mark`, another transaction can find this one.
        """
        return self._transact(neo4j.Session.execute_write, work, timeout, mark)

    def rehearse(self, work: Work[T], *, mark: str | None = None) -> T:
        """Runs `work` in a write transaction that is then rolled back."""
        results: list[T] = []

        def undone(tx: neo4j.ManagedTransaction) -> None:
            results.append(work(tx))
            raise _Undo

        with suppress(_Undo):
            self.write(undone, mark=mark)
        return results[0]

    def whole(
        self, answer: Callable[[], T], *, timeout: float | None = None, runs: Set[str] | None = None
    ) -> T:
        """Runs `answer`, which may read several times, until no commit has overlapped it.

        Neo4j is only read-committed: a query can meet a commit that is half applied. But a
        transaction starts once its bookmarks are fully applied, and ends with a bookmark of the
        newest commit, applied or not. So bookmarks that have not moved prove a quiet database.

        Given the `runs` that `answer` reads, to which it may add, other commits do not count.
        """
        if runs is None and time.monotonic() - self._heard > STALE_SECONDS:
            self._catch_up(neo4j.Session.execute_read)
        attempts = 0
        while True:
            attempts += 1
            if attempts > FREE_ATTEMPTS and self._pausing.acquire(blocking=False):
                # One thread is enough: while it holds writers off, the others get through too.
                try:
                    return self._while_writers_wait(answer)
                finally:
                    self._pausing.release()
            generation = 0 if runs is None else self._applied_generation()
            before, began = self.bookmarks(), time.monotonic()
            try:
                result = answer()
            except Exception as error:
                out_of_time = timeout is not None and time.monotonic() - began >= timeout
                if out_of_time or not _may_come_of_a_commit(error):
                    raise
                self._catch_up(neo4j.Session.execute_read)  # a failure leaves no bookmark
                # Any other error may come of a run that `answer` had not yet named.
                named = runs if isinstance(error, InputError) else None
                if self._is_undisturbed(before, named, generation):
                    raise
            else:
                if self._is_undisturbed(before, runs, generation):
                    return result

    def bookmarks(self) -> set[str]:
        """They change when a transaction of this connection learns of a newer commit."""
        link = self._link or self._linked()
        return set(link.bookmarks.get_bookmarks())

    def close(self) -> None:
        with self._mutex:
            self._closed = True
            self._link = None
            self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _while_writers_wait(self, answer: Callable[[], T]) -> T:
        def held(tx: neo4j.ManagedTransaction) -> T:
            call(tx, "store/hold")
            self._catch_up(neo4j.Session.execute_write)  # a cluster's readers may lag its leader
            return answer()

        return self.rehearse(held)

    def _applied_generation(self) -> int:
        """It is read in a transaction of its own, so that it is fully applied in the next."""
        bookmarks, generation = self._generation
        stale = time.monotonic() - self._heard > STALE_SECONDS
        if stale or not bookmarks or bookmarks != self.bookmarks():
            generation = self._look(changes.generation)
            self._generation = self.bookmarks(), generation
        return generation

    def _is_undisturbed(self, before: set[str], runs: Set[str] | None, generation: int) -> bool:
        if (now := self.bookmarks()) and now <= before:
            return True
        return runs is not None and self._look(lambda tx: changes.untouched(tx, runs, generation))

    def _look(self, work: Work[T]) -> T:
        return self._transact(neo4j.Session.execute_read, work)

    def _catch_up(self, execute: Execute[object]) -> None:
        self._transact(execute, lambda tx: tx.run("RETURN 1").consume())

    def _transact(
        self,
        execute: Execute[T],
        work: Work[T],
        timeout: float | None = None,
        mark: str | None = None,
    ) -> T:
        @neo4j.unit_of_work(timeout=timeout, metadata={"spoor": mark} if mark else None)
        def guarded(tx: neo4j.ManagedTransaction) -> T:
            try:
                return work(tx)
            except Exception as error:
                raise _Failure(error) from None

        def attempt() -> T:
            endpoint, driver, bookmarks = self._linked()
            with driver.session(database=endpoint.database, bookmark_manager=bookmarks) as session:  # pyright: ignore[reportUnknownMemberType]
                try:
                    return execute(session, guarded)
                except _Failure as failure:
                    error = failure.error
                raise error

        result = self._retry(attempt)
        self._heard = time.monotonic()
        return result

    def _retry(self, attempt: Callable[[], T]) -> T:
        """The driver would spend half a minute on a dead address or on too large a transaction."""
        deadline, pause, reconnects = None, 0.1, 0
        while True:
            endpoint, began = self.endpoint, time.time()
            try:
                return attempt()
            except (DriverError, Neo4jError) as error:
                lost = self._is_lost(error, endpoint, began)
                if not (lost or error.is_retryable()):
                    raise
                reconnects += lost
                deadline = deadline or time.monotonic() + RETRY_SECONDS
                hopeless = reconnects > RECONNECTS or (lost and faults.timed_out(error))
                if hopeless or (not lost and time.monotonic() > deadline):
                    raise faults.unavailable(error, endpoint) from error
            time.sleep(pause * random.uniform(1, 1.5))
            pause = min(pause * 2, 2)

    def _is_lost(self, error: DriverError | Neo4jError, endpoint: Endpoint, began: float) -> bool:
        """Whether to connect anew. Raises the fault if no retry can help."""
        lost = isinstance(error, faults.DISCONNECTED)
        if not isinstance(self._source, Endpoint):
            lost = self._source.examine(error, endpoint, began)
        if fault := faults.lasting_fault(error, endpoint, lost=lost):
            raise fault from error
        return lost

    def _linked(self) -> _Link:
        link, source = self._link, self._source
        if link and (isinstance(source, Endpoint) or source.serves(link.endpoint)):
            return link
        return self._relink()

    def _relink(self) -> _Link:
        with self._mutex:
            if self._closed:
                raise RuntimeError("the database connection is closed")
            source = self._source
            endpoint = source if isinstance(source, Endpoint) else source.locate()
            if not self._link or self._link.endpoint != endpoint:
                # A former driver stays open until the end: other threads may be inside it.
                driver = self._resources.enter_context(_open_driver(endpoint))
                self._link = _Link(endpoint, driver, neo4j.GraphDatabase.bookmark_manager())
            return self._link


def _may_come_of_a_commit(error: Exception) -> bool:
    """Half a run can cause any error in our code, and internal errors in Neo4j."""
    return not isinstance(error, EnvironmentFault) or isinstance(error.__cause__, DatabaseError)


def _lease(server: "ManagedServer | None") -> "Lease":
    if os.name != "posix":
        raise EnvironmentFault(
            "the managed database needs Linux, macOS or WSL. Set NEO4J_URI to use another server."
        )
    from .server.lease import Lease
    from .server.managed import ManagedServer

    return Lease(server or ManagedServer())


def _open_driver(endpoint: Endpoint) -> neo4j.Driver:
    try:
        return neo4j.GraphDatabase.driver(  # pyright: ignore[reportUnknownMemberType]
            endpoint.uri,
            auth=(endpoint.username, endpoint.password) if endpoint.password else None,
            connection_timeout=CONNECT_SECONDS,
            # Bounds the wait for a port that accepts and never answers. A managed server that is
            # silent is only busy.
            connection_acquisition_timeout=60 if endpoint.managed else 2 * CONNECT_SECONDS,
            max_transaction_retry_time=0,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (DriverError, ValueError) as error:
        raise EnvironmentFault(f"NEO4J_URI cannot be used: {error}") from error
