"""Which runs the latest commits changed, so that a read can tell whether one concerned it."""

from collections.abc import Iterable, Set

from neo4j import ManagedTransaction

from .procedures import call

KEPT_COMMITS = 100


def note(tx: ManagedTransaction, runs: Iterable[str]) -> None:
    """Every transaction that changes a run, or its links, ends with this. It must hold the lock."""
    call(tx, "store/note_change", runs="\n".join(sorted(runs)), kept=KEPT_COMMITS)


def generation(tx: ManagedTransaction) -> int:
    return call(tx, "store/changes", since=None)[0]["generation"]


def untouched(tx: ManagedTransaction, runs: Set[str], since: int) -> bool:
    """False also if the commits since that generation are more than are remembered."""
    [row] = call(tx, "store/changes", since=since)
    changed = {run for commit in row["changed"] for run in commit.split("\n")}
    return len(row["changed"]) == row["generation"] - since and runs.isdisjoint(changed)
