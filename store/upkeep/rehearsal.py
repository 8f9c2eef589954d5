"""Compares a run's graph with the one that its evidence gives, by a rebuild that is undone."""

import hashlib
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, LiteralString, TypeVar, cast

import orjson
from neo4j import ManagedTransaction

from ...graph import hidden
from ...graph.database import Work
from ...graph.procedures import Row, procedure
from ...ingest.evidence.store import EvidenceRecord, EvidenceStore
from ..loading import Loading
from ..store import Store

T = TypeVar("T")

Fingerprint = Counter[str]
"""For each label and edge type, the sum of its members' hashes, which no order can change."""

COMPUTED = {"Run", "Alert", "Finding", "RAISED", "ABOUT", "BY", "REACHED", "HAS"}
"""The labels and edge types that depend on the rules, the filter and the analyzers."""


@dataclass(frozen=True)
class _Undoing(Loading):
    run: str
    prints: list[Fingerprint] = field(default_factory=list[Fingerprint])
    """Before the rebuild, and after."""

    def _transact(self, work: Work[T], mark: str) -> T:
        result = self.database.rehearse(work, mark=mark)
        if self.database.read(hidden.any_hidden):
            hidden.sweep(self.database)
        return result

    @contextmanager
    def _replacing(self, tx: ManagedTransaction) -> Generator[None]:
        stored = _fingerprint(tx, self.run)
        yield
        self.prints[:] = stored, _fingerprint(tx, self.run)


class _Unchanging(EvidenceStore):
    remade: EvidenceRecord | None = None

    @contextmanager
    def changing(self, run: str) -> Generator[None]:
        yield

    def commit(self, record: EvidenceRecord) -> None:
        self.remade = record


def rehearse(store: Store, run: str) -> tuple[list[str], EvidenceRecord | None]:
    """The labels and edge types that a rebuild would change, and the record that it would write."""
    evidence = _Unchanging(store.evidence.root)
    rebuild = _Undoing(store.database, evidence, store.extensions, run)
    rebuild.load([(run, None)], lambda _: None)
    stored, remade = rebuild.prints
    return sorted(kind for kind in stored | remade if stored[kind] != remade[kind]), evidence.remade


def _fingerprint(tx: ManagedTransaction, run: str) -> Fingerprint:
    sums = Fingerprint()
    # Not `call`, which would hold all the rows at once.
    rows = tx.run(cast(LiteralString, procedure("store/contents").text), run=run)
    for labels, properties, edges in cast("Iterable[tuple[list[str], Row, list[Any]]]", rows):
        sums[":".join(sorted(labels))] += _hashed(properties)
        source = [properties.get("seq"), properties.get("id")]
        for type, *edge in edges:
            sums[type] += _hashed([source, edge])
    return sums


def _hashed(value: object) -> int:
    text = orjson.dumps(value, default=repr, option=orjson.OPT_SORT_KEYS)
    return int.from_bytes(hashlib.sha256(text).digest())
