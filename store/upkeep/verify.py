"""Checks that the evidence is what was loaded, and that the graph is what the evidence gives."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Literal

from ...core.errors import EnvironmentFault, InputError
from ...core.values import storable
from ...graph.procedures import Row, call
from ...ingest.account import Account
from ...ingest.evidence.store import RECORD, EvidenceRecord, read_record
from ...ingest.source import Source
from ...overlays.versions import SHAPES_THE_GRAPH, outdated_steps
from ...queries.answers import Answer
from ...queries.stored_run import unknown_run
from ..store import Progress, Store
from .blobs import Inspector, at_rest, kept_files
from .rehearsal import COMPUTED, rehearse

_DIGEST_LINE = re.compile(r"([0-9a-fA-F]{64})\s+(\S+)")


class Problem(Answer):
    """One way in which a run is not what it was."""

    kind: Literal["missing", "changed", "record", "graph", "digest"]
    """A file is `missing` or `changed`; or its `record`, `graph` or kept `digest` disagrees."""
    file: str | None = None
    detail: str


class VerifiedRun(Answer):
    """What verifying found in one run."""

    run: str
    digest: str | None
    """sha256 over the run's files and manifest. None if it has no readable record."""
    problems: list[Problem]
    warnings: list[str]
    """What could not be checked."""


class Verification(Answer):
    """The runs that were verified."""

    passed: bool
    runs: list[VerifiedRun]


def verify(
    store: Store,
    runs: Iterable[str] = (),
    *,
    against: Mapping[str, str] | None = None,
    quick: bool = False,
    progress: Progress | None = None,
) -> Verification:
    """Verifies these runs, or all. `against` holds digests that were kept, by run.

    `quick` leaves out the rebuild with which each graph is compared.
    """
    verifier = _Verifier(store, against, quick)
    named = list(dict.fromkeys(map(storable, runs)))
    for run in named:
        if not verifier.knows(run):
            raise store.read(partial(unknown_run, run=run))
    wanted, strays = (named, []) if named else verifier.survey()
    verified: list[VerifiedRun] = []
    for number, run in enumerate(wanted, 1):
        if progress:
            progress(f"Verifying {run} ({number} of {len(wanted)})")
        with at_rest(store.evidence, run):
            if verifier.knows(run):  # else it has been removed meanwhile
                verified.append(verifier.check(run))
    verified += strays
    return Verification(passed=not any(run.problems for run in verified), runs=verified)


def read_digests(path: str | os.PathLike[str]) -> dict[str, str]:
    """The lines that `spoor verify --digests` printed. A later line replaces an earlier one."""
    name, digests = os.fspath(path), dict[str, str]()
    account = Account(name, "digests")
    for number, line in Source(Path(path), name).lines(account):
        text = line.decode(errors="replace").strip()
        if found := _DIGEST_LINE.fullmatch(text):
            digests[found[2]] = found[1].lower()
        elif not text.startswith("#"):
            raise InputError("should be a digest and a run's id", file=name, line=number)
    if account.problems:
        raise InputError(account.problems[0])
    if not digests:
        raise InputError("holds no digest", file=name)
    return digests


class _Verifier:
    def __init__(self, store: Store, against: Mapping[str, str] | None, quick: bool) -> None:
        self._store, self._against, self._quick = store, against, quick
        self._evidence = store.evidence
        self._inspector = Inspector()

    def knows(self, run: str) -> bool:
        recorded = (self._evidence.folder(run) / RECORD).exists()
        return recorded or run in (self._against or ()) or self._stored(run) is not None

    def survey(self) -> tuple[list[str], list[VerifiedRun]]:
        """Every run that anything names, and the records that belong to none of them."""
        rows = self._store.read(lambda tx: call(tx, "runs", task=None))
        runs: set[str] = {row["run"]["id"] for row in rows} | set(self._against or ())
        folders = set(map(self._evidence.folder, runs))
        strays: list[VerifiedRun] = []
        for path in sorted(self._evidence.root.glob(f"*/{RECORD}")):
            if path.parent not in folders:
                record = self._record(path.parent)
                if isinstance(record, EvidenceRecord):
                    runs.add(record.run)
                elif path.exists():
                    strays.append(_unrecorded(path.parent.name, record))
        return sorted(runs), strays

    def check(self, run: str) -> VerifiedRun:
        folder = self._evidence.folder(run)
        record = self._record(folder)
        if isinstance(record, Problem):
            return _unrecorded(run, record)
        stored, problems, warnings = self._stored(run), list[Problem](), list[str]()
        for file in kept_files(record):
            if damage := self._inspector.damage(folder, file):
                how = "is gone" if damage == "missing" else "differs from what was loaded"
                problems.append(Problem(kind=damage, file=file.name, detail=f"{file.name} {how}"))
        problems += _disagreements(record, stored)
        if stored and not problems and not self._quick:
            problems += self._against_a_rebuild(record, stored, warnings)
        if self._against is not None:
            if run not in self._against:
                warnings.append("no digest of it was kept")
            elif self._against[run] != record.digest:
                detail = f"its digest is not the one that was kept, {self._against[run]}"
                problems.append(Problem(kind="digest", detail=detail))
        return VerifiedRun(run=run, digest=record.digest, problems=problems, warnings=warnings)

    def _record(self, folder: Path) -> EvidenceRecord | Problem:
        try:
            record = read_record(folder / RECORD)
        except EnvironmentFault as fault:
            return Problem(kind="record", file=RECORD, detail=str(fault))
        if record is None:
            return Problem(kind="missing", file=RECORD, detail=f"{folder / RECORD} is gone")
        if self._evidence.folder(record.run) != folder:
            detail = f"{folder / RECORD} names another run, {record.run}"
            return Problem(kind="record", file=RECORD, detail=detail)
        return record

    def _stored(self, run: str) -> Row | None:
        rows = self._store.read(lambda tx: call(tx, "run", run=run), runs={run})
        return rows[0]["run"] if rows else None

    def _against_a_rebuild(
        self, record: EvidenceRecord, stored: Row, warnings: list[str]
    ) -> Iterator[Problem]:
        if set(outdated_steps(stored["overlays"])) & set(SHAPES_THE_GRAPH):
            warnings.append(
                "its graph was not checked: an older version of spoor built it. "
                "`spoor rebuild` brings it up to date."
            )
            return
        try:
            differing, remade = rehearse(self._store, record.run)
        except InputError as error:
            yield Problem(kind="graph", detail=f"it cannot be rebuilt: {error}")
            return
        if stored.get("overlays") != self._store.extensions.stamps:
            differing = [kind for kind in differing if kind not in COMPUTED]
            warnings.append(
                "its verdict, alerts, findings and star were not checked: other rules or "
                "analyzers, or an older spoor, made them. `spoor rebuild` applies the present ones."
            )
        if differing:
            detail = f"its graph is not what the evidence gives, in {', '.join(differing)}"
            yield Problem(kind="graph", detail=detail)
        if remade and remade != record:
            yield Problem(kind="record", file=RECORD, detail="a rebuild would change its record")


def _disagreements(record: EvidenceRecord, stored: Row | None) -> Iterator[Problem]:
    if stored is None:
        detail = "it has evidence and no graph: a load or a removal was cut short, or never made"
        yield Problem(kind="graph", detail=detail)
        return
    if stored.get("digest") != record.digest:
        detail = "its record is not the one that its graph was made from"
        yield Problem(kind="record", file=RECORD, detail=detail)
    if any(stored.get(key) != value for key, value in record.annotations.properties().items()):
        detail = "its record and its graph differ in tags, notes or acknowledgements"
        yield Problem(kind="record", file=RECORD, detail=detail)


def _unrecorded(run: str, problem: Problem) -> VerifiedRun:
    return VerifiedRun(run=run, digest=None, problems=[problem], warnings=[])
