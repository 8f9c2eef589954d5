"""Makes a database a store, and lets one transaction write to it at a time."""

from collections.abc import Callable
from typing import TypeVar

from neo4j import ManagedTransaction
from neo4j.exceptions import ClientError

from ..core.store_format import FORMAT, check_format
from .database import Database
from .procedures import call, execute
from .schema import index_statements

T = TypeVar("T")


def prepare(database: Database) -> None:
    """Checks the database's format, or makes an empty database a store."""
    if rows := database.read(lambda tx: call(tx, "store/format")):
        check_format(rows[0]["format"], "the database")
        return
    for statement in index_statements():
        try:
            database.write(lambda tx, statement=statement: execute(tx, statement, {}))
        except ClientError as error:
            # IF NOT EXISTS does not cover another client that makes it at the same moment.
            if not error.title.endswith("AlreadyExists"):
                raise
    database.write(lambda tx: execute(tx, "CALL db.awaitIndexes()", {}))
    change(database, lambda _: None)


def change(database: Database, work: Callable[[ManagedTransaction], T]) -> T:
    """Runs `work` as the only writer."""

    def locked(tx: ManagedTransaction) -> T:
        lock(tx)
        return work(tx)

    return database.write(locked)


def lock(tx: ManagedTransaction) -> None:
    """Makes `tx` the only writer.

    Loaders then cannot deadlock on shared nodes, lose one to a removal, or miss each other's links.
    """
    [row] = call(tx, "store/lock", format=FORMAT)
    check_format(row["format"], "the database")
