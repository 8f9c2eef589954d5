"""Keeps the links between runs: from a file that one run left to a later run that read it."""

import hashlib

from neo4j import ManagedTransaction

from .procedures import call

_EMPTY = hashlib.sha256().hexdigest()


def linked_readers(tx: ManagedTransaction, run: str) -> list[str]:
    """The files of later runs that must be linked anew if this run is replaced or removed."""
    return [row["id"] for row in call(tx, "store/linked_readers", run=run)]


def linked_runs(tx: ManagedTransaction, run: str) -> set[str]:
    """Those whose links go if this run is replaced or removed."""
    ends = (row[end] for row in call(tx, "links", run=run) for end in ("written", "found"))
    return {file["run"] for file in ends}


def link(tx: ManagedTransaction, readers: list[str], new_run: str | None = None) -> set[str]:
    """Leaves the links of these files, and of a new run, as if runs had come in order of time.

    Returns the runs at either end of a link that it removed or made.
    """
    for row in call(tx, "store/mark_left", run=new_run, empty=_EMPTY) if new_run else ():
        readers = [*readers, *row["readers"]]
    if not (readers := list(dict.fromkeys(readers))):
        return set()
    before = _ends(tx, readers)
    call(tx, "store/link_readers", readers=readers)
    return before | _ends(tx, readers)


def _ends(tx: ManagedTransaction, readers: list[str]) -> set[str]:
    return set(call(tx, "store/link_ends", readers=readers)[0]["runs"])
