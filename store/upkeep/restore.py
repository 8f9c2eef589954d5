"""Adds a backup to a store. What the store has already is never replaced."""

import os
import shutil
from pathlib import Path

from ...core.durable import replacing, write_whole
from ...core.errors import EnvironmentFault, InputError
from ...core.home import home
from ...graph.procedures import Row, call
from ...ingest.evidence.annotations import Annotations
from ...ingest.evidence.keeping import share
from ...ingest.evidence.store import BLOCK_BYTES, EvidenceRecord, KeptFile
from ...provenance.masking.runs import KEY_NAME
from ...queries.answers import Answer
from ..store import Progress, Store
from .archive import Archive, open_archive
from .blobs import Inspector, kept_files


class Restored(Answer):
    """What came out of an archive."""

    runs: list[str]
    """Those that the store now has, whether or not it had them before."""
    settings: list[str]
    conflicts: list[str]
    """The runs and settings that the store has in another form, and has kept as they were."""
    warnings: list[str]


def restore(
    store: Store,
    path: str | os.PathLike[str],
    *,
    settings: bool = True,
    progress: Progress | None = None,
) -> Restored:
    """Checks the whole archive before it changes anything. If cut short, call it again."""
    report: Progress = progress or (lambda _: None)
    report("Checking the backup")
    with open_archive(path) as archive:
        done = Restored(runs=[], settings=[], conflicts=[], warnings=[])
        if settings:
            _add_settings(store, archive.settings, done)
        _adopt_key(store, archive.index.mask_key, done)
        placer = _Placer(store, archive)
        for number, record in enumerate(archive.records, 1):
            report(f"Unpacking {record.run} ({number} of {len(archive.records)})")
            (done.runs if placer.place(record) else done.conflicts).append(record.run)
    try:
        if placer.unbuilt:
            store.rebuild(placer.unbuilt, report)
    except InputError:
        # Evidence that no reader takes would fail every later `spoor rebuild`.
        store.remove(*(run for run in placer.added if not _stored(store, run)))
        raise
    return done


def _add_settings(store: Store, settings: dict[str, bytes], done: Restored) -> None:
    added: list[Path] = []
    for name, content in settings.items():
        path = home() / name
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
            added.append(path)
        same = path.is_file() and path.read_bytes() == content
        (done.settings if same else done.conflicts).append(name)
    if not added:
        return
    store.forget_settings()
    try:
        _ = store.extensions.stamps  # It reads them all.
    except InputError as error:
        for path in added:
            path.unlink()
        store.forget_settings()
        raise InputError(
            f"the backup's settings cannot be used: {error}\n"
            "Nothing was restored. --no-settings restores the runs alone."
        ) from None


def _adopt_key(store: Store, key: str | None, done: Restored) -> None:
    """The store's own runs need its own key."""
    path = store.evidence.root / KEY_NAME
    if key is None or (path.exists() and path.read_bytes().hex() == key):
        return
    if path.exists() and next(store.evidence.records(), None):
        done.warnings.append("masked secrets bear this store's tags, not those of the backup's")
        return
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(path, bytes.fromhex(key))


class _Placer:
    def __init__(self, store: Store, archive: Archive) -> None:
        self._store, self._evidence, self._archive = store, store.evidence, archive
        self._inspector = Inspector()
        self._holders: dict[str, str] = {}
        self.added: list[str] = []
        self.unbuilt: list[str] = []

    def place(self, given: EvidenceRecord) -> bool:
        """Puts a run's evidence in place. False if the store has another run of that name."""
        run = given.run
        try:
            self._evidence.record(run)
        except EnvironmentFault:  # damaged, so there is no telling what it is
            return False
        with self._evidence.changing(run):
            own, stored = self._evidence.record(run), _stored(self._store, run)
            digest = own.digest if own else stored["digest"] if stored else given.digest
            if digest != given.digest:
                return False
            record = _united(given, own, stored)
            for file in kept_files(given):
                self._place_file(run, file)
            self._evidence.commit(record)
        if not own and not stored:
            self.added.append(run)
        wanted = {
            "digest": record.digest,
            "overlays": self._store.extensions.stamps,
            **record.annotations.properties(),
        }
        if not (own and stored) or any(stored.get(key) != wanted[key] for key in wanted):
            self.unbuilt.append(run)
        return True

    def _place_file(self, run: str, file: KeptFile) -> None:
        folder = self._evidence.folder(run)
        folder.mkdir(exist_ok=True)
        damage = self._inspector.damage(folder, file)
        holder = self._holders.get(file.blob)
        linked = damage == "missing" and holder and share(self._evidence, holder, run, file)
        if damage and not linked:
            with self._archive.open(file) as blob, replacing(folder / file.blob) as copy:
                shutil.copyfileobj(blob, copy, BLOCK_BYTES)
        self._holders[file.blob] = run


def _stored(store: Store, run: str) -> Row | None:
    rows = store.read(lambda tx: call(tx, "run", run=run), runs={run})
    return rows[0]["run"] if rows else None


def _united(
    given: EvidenceRecord, own: EvidenceRecord | None, stored: Row | None
) -> EvidenceRecord:
    """One run's record in the backup, joined with what the store knows of the same run."""
    record = (own or given).model_copy()
    if not own and stored:
        record.annotations = Annotations.model_validate_json(stored["annotations"])
    mine, theirs = record.annotations, given.annotations
    notes = [*mine.notes, *(note for note in theirs.notes if note not in mine.notes)]
    lacking = {id: why for id, why in theirs.acknowledged.items() if id not in mine.acknowledged}
    record.annotations = Annotations(
        tags=sorted({*mine.tags, *theirs.tags}),
        notes=sorted(notes, key=lambda note: note.time.timestamp()),
        acknowledged=mine.acknowledged | lacking,
    )
    record.superseded = list({f.blob: f for f in (*record.superseded, *given.superseded)}.values())
    return record
