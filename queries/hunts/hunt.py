"""Hunts: Cypher that a user wrote or chose, run through the gate."""

import re
from collections.abc import Mapping
from typing import Any

from ...core.errors import InputError
from ...graph import gate
from ...graph.gate import DEFAULT_LIMITS, Cap, Limits
from ...graph.procedures import catalogue
from ..answers import Answer
from ..reader import StoreReader
from .saved import NAME, SavedQuery, described, find_hunt, hunt_files, read_hunt


class HuntResult(Answer):
    """The rows that a query returned."""

    columns: list[str]
    rows: list[list[Any]]
    """Plain JSON. A node, relationship or path is a map whose `element` says which it is."""
    truncated: bool
    """There were more rows."""
    truncated_by: Cap | None
    """The limit that was reached."""


class Hunts(Answer):
    """The saved hunts: those built in, and the user's."""

    hunts: list[SavedQuery]
    warnings: list[str]
    """Files in the user's folder that could not be read."""


class Procedures(Answer):
    """The read-only queries behind spoor's own answers."""

    procedures: list[SavedQuery]


def hunt(
    store: StoreReader,
    query: str,
    parameters: Mapping[str, object] | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> HuntResult:
    """Runs Cypher, or the saved hunt of that name. `query` is never taken for a path."""
    if re.fullmatch(NAME, query):
        return run_saved(store, find_hunt(query), parameters, limits)
    return _result(gate.query(store.database, query, parameters, limits))


def run_saved(
    store: StoreReader,
    saved: SavedQuery,
    parameters: Mapping[str, object] | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> HuntResult:
    """Runs a hunt or a procedure, with its defaults filled in."""
    values = saved.arguments(parameters or {})
    if saved.built_in and isinstance(run := values.get("run"), str):
        # A mistyped name would look like a run in which nothing was found.
        store.ask(run, lambda scope, _: scope.run)
    return _result(gate.query(store.database, saved.cypher, values, limits))


def saved_hunts(store: StoreReader | None = None) -> Hunts:
    """Every saved hunt, by topic and name. Needs no store."""
    hunts: list[SavedQuery] = []
    warnings: list[str] = []
    for path in hunt_files().values():
        try:
            hunts.append(read_hunt(path))
        except InputError as error:
            warnings.append(str(error))
    return Hunts(hunts=sorted(hunts, key=lambda h: (h.topic or "", h.name)), warnings=warnings)


def procedures(store: StoreReader | None = None) -> Procedures:
    """Each can be given to `run_saved`, or pasted into a hunt."""
    return Procedures(procedures=[described(each, built_in=True) for each in catalogue()])


def _result(table: gate.Table) -> HuntResult:
    return HuntResult(
        columns=table.columns,
        rows=table.rows,
        truncated=table.truncated is not None,
        truncated_by=table.truncated,
    )
