"""Hidden nodes: those of a large run on its way into the graph, or out of it.

They have no label but `Hidden` and no edge to any other node, so they can be written and deleted in
small transactions. One transaction at a time has the turn to write them. Whoever gets the turn
knows that the hidden nodes which it finds are left over.
"""

from neo4j import ManagedTransaction

from .database import Database
from .procedures import call

LARGE_EVENTS = 50_000
"""A run with more is written hidden."""
SWEPT_NODES, SWEPT_EDGES = 2000, 20_000


def is_large(events: int) -> bool:
    return events > LARGE_EVENTS


def any_hidden(tx: ManagedTransaction) -> bool:
    return call(tx, "store/any_hidden")[0]["found"]


def take_turn(tx: ManagedTransaction, database: Database) -> None:
    """Until `tx` ends, there are no hidden nodes but its own. Comes before the writers' lock."""
    call(tx, "store/hold_hidden")
    found = any_hidden(tx)
    while found:
        found = database.write(_sweep_some)


def sweep(database: Database) -> None:
    """Deletes the hidden nodes that are left over."""
    database.rehearse(lambda tx: take_turn(tx, database))


def _sweep_some(tx: ManagedTransaction) -> bool:
    return call(tx, "store/sweep", nodes=SWEPT_NODES, edges=SWEPT_EDGES)[0]["found"]
