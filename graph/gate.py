"""The one way in for Cypher that a user wrote. It lets through only what reads the graph.

A read transaction is not enough: it runs TERMINATE, SHOW, LOAD CSV and most procedures.
"""

import re
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, LiteralString, NamedTuple, TypeVar, cast

import orjson
from neo4j import ManagedTransaction, Result
from neo4j.exceptions import Neo4jError

from ..core.errors import EnvironmentFault, InputError
from . import gate_text, hidden
from .database import Database
from .plain import plain
from .server.faults import DISCONNECTED

T = TypeVar("T")
Parameters = Mapping[str, object]
Cap = Literal["rows", "bytes"]

GRACE_SECONDS = 3
"""How long past the time limit the server may take to report it."""

_POSITION = re.compile(r"\s*\(line (\d+), column (\d+) \(offset: \d+\)\).*", re.DOTALL)
_UNLABELLED = re.compile(r"AllNodes|Relationship|IdSeek|ProcedureCall|DynamicLabel")
_WAITED = (
    "the query reached its time limit while it waited for a large run to be written or removed. "
    "Give every node in it a label, or ask again later."
)
_WRITES = "it writes to the graph, and hunts only read"
_SCHEMA = "it is a schema or administration command"
_OPERATORS = {
    "LoadCSV": gate_text.LOAD_CSV,
    "Terminate": gate_text.TERMINATE,
    "Show": gate_text.SHOW,
    "Administration": _SCHEMA,
    "Transaction": "IN TRANSACTIONS opens transactions of its own",
}


class QueryError(InputError):
    """The statement is at fault. `line` and `column` count from 1, where they are known."""

    def __init__(self, cause: str, statement: str = "", place: tuple[int, int] | None = None):
        self.line, self.column = place or (None, None)
        super().__init__(cause + (_excerpt(statement, *place) if place else ""))


class Refused(QueryError):
    """The statement would do more than read the graph."""

    def __init__(self, reason: str, statement: str = "", place: tuple[int, int] | None = None):
        super().__init__(f"the query is refused: {reason}", statement, place)


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    rows: int = 10_000
    bytes: int = 16 * 2**20
    """Of the rows as JSON."""

    def __post_init__(self) -> None:
        if not (0 < self.seconds <= 86_400 and self.rows > 0 and self.bytes > 0):
            raise InputError("limits must be above 0, and the time limit a day at most")


DEFAULT_LIMITS = Limits()


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    """Plain JSON values."""
    truncated: Cap | None
    """The limit that cut the rows short."""


def query(
    database: Database,
    statement: str,
    parameters: Parameters | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Table:
    """Checks the statement and runs it in a read transaction of its own."""
    began, fatal, waiting = threading.Event(), threading.Event(), threading.Event()

    def work(tx: ManagedTransaction) -> Table | None:
        """None if the statement could meet part of a large run."""
        began.set()
        if fatal.is_set():  # it may be what brought the server down
            raise EnvironmentFault("the database failed during the query, which was not retried")
        exposed = any(map(_reaches_hidden, _checked_plan(tx, statement, parameters)))
        if exposed and hidden.any_hidden(tx):
            return None
        try:
            table = _fetch(tx, statement, parameters, limits)
        except DISCONNECTED:
            fatal.set()
            raise
        return None if exposed and hidden.any_hidden(tx) else table

    def read() -> Table | None:
        return database.read(work, timeout=limits.seconds)

    def read_in_turn(tx: ManagedTransaction) -> Table | None:
        waiting.set()
        hidden.take_turn(tx, database)
        waiting.clear()
        return read()

    def answer() -> Table:
        table = read()
        while table is None:
            table = database.rehearse(read_in_turn)
        return table

    try:
        return _within(limits, began, answer)
    except QueryError:
        if waiting.is_set():
            raise QueryError(_WAITED) from None
        raise


def query_in(
    tx: ManagedTransaction,
    statement: str,
    parameters: Parameters | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Table:
    """Checks the statement and runs it in the caller's transaction, under that one's time limit."""
    check(tx, statement, parameters)
    return _fetch(tx, statement, parameters, limits)


def check(tx: ManagedTransaction, statement: str, parameters: Parameters | None = None) -> None:
    """Raises QueryError unless the statement only reads. Runs nothing, so `tx` may be a writer's.

    A statement that the server cannot compile ends the transaction.
    """
    _checked_plan(tx, statement, parameters)


def _checked_plan(
    tx: ManagedTransaction, statement: str, parameters: Parameters | None
) -> list[dict[str, Any]]:
    if found := gate_text.objection(statement):
        before = statement[: found.offset].split("\n")
        raise Refused(found.reason, statement, (len(before), len(before[-1]) + 1))
    with _blaming(statement, lines_before=1):
        summary = _send(tx, f"EXPLAIN\n{statement}", parameters).consume()
    plan = cast("dict[str, Any] | None", summary.plan)  # pyright: ignore[reportUnknownMemberType]
    for operator in _operators(plan or {}):
        if reason := _against(operator):
            raise Refused(reason)
    if summary.query_type != "r" or not plan:
        raise Refused(_WRITES if summary.query_type in ("w", "rw") else _SCHEMA)
    return list(_operators(plan))


def _operators(plan: dict[str, Any]) -> Iterator[dict[str, Any]]:
    pending = [plan]
    while pending:
        yield (operator := pending.pop())
        pending += operator.get("children", ())


def _against(operator: dict[str, Any]) -> str | None:
    kind: str = operator.get("operatorType", "")
    if kind.startswith("ProcedureCall"):
        name = operator["args"].get("Details", "").partition("(")[0]
        return None if name in gate_text.PROCEDURES else gate_text.off_the_list(name)
    return next((reason for start, reason in _OPERATORS.items() if kind.startswith(start)), None)


def _reaches_hidden(operator: dict[str, Any]) -> bool:
    """It finds nodes or edges by other means than a label or a neighbour."""
    kind: str = operator.get("operatorType", "")
    details: str = operator["args"].get("Details", "")
    counts_all = kind.startswith("NodeCount") and "( () )" in details
    return counts_all or bool(_UNLABELLED.search(kind)) or ":Hidden" in details


def _send(tx: ManagedTransaction, statement: str, parameters: Parameters | None) -> Result:
    try:
        return tx.run(cast(LiteralString, statement), dict(parameters or {}))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise QueryError(f"the query or a parameter cannot be sent: {error}") from None


def _fetch(
    tx: ManagedTransaction, statement: str, parameters: Parameters | None, limits: Limits
) -> Table:
    rows: list[list[Any]] = []
    size = 0
    truncated: Cap | None = None
    with _blaming(statement):
        result = _send(tx, statement, parameters)
        columns = list(result.keys())
        for record in result:
            row = [plain(value) for value in record]
            size += len(orjson.dumps(row))
            if len(rows) == limits.rows or size > limits.bytes:
                truncated = "rows" if len(rows) == limits.rows else "bytes"
                break
            rows.append(row)
        result.consume()
    return Table(columns, rows, truncated)


@contextmanager
def _blaming(statement: str, lines_before: int = 0) -> Generator[None]:
    """Turns the failures that the statement caused into QueryError, and lets the others pass."""
    try:
        yield
    except (RecursionError, orjson.JSONEncodeError):
        raise QueryError("the query's result nests too deeply") from None
    except Neo4jError as error:
        if error.title.startswith("TransactionTimedOut"):
            raise _too_slow() from None
        if "Memory" in error.title or error.title == "StackOverFlowError":
            raise QueryError("the query was stopped: it needs too much memory") from None
        if error.title in ("AccessMode", "Forbidden"):
            raise Refused(error.message) from None
        if error.category not in ("Statement", "Procedure"):
            raise
        at = _POSITION.search(error.message)
        place = at and (max(int(at[1]) - lines_before, 1), int(at[2]))
        raise QueryError(_POSITION.sub("", error.message), statement, place) from None


def _too_slow() -> QueryError:
    return QueryError("the query was stopped at its time limit. Narrow it, or raise the limit.")


def _excerpt(statement: str, line: int, column: int) -> str:
    text = "".join(statement.split("\n")[line - 1 : line]).rstrip("\r").replace("\t", " ")
    start = max(column - 60, 0)
    shown = text[start : start + 100]
    return f" (line {line}, column {column})\n  {shown}\n  {'^':>{column - start}}"


def _within(limits: Limits, began: threading.Event, work: Callable[[], T]) -> T:
    """The server overlooks its time limit inside one long expression, so the client keeps one."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)
        began.set()

    threading.Thread(target=attempt, daemon=True).start()
    began.wait()  # starting the server does not count
    try:
        return outcome.result(limits.seconds + GRACE_SECONDS)
    except TimeoutError:
        raise _too_slow() from None
