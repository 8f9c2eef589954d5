"""Writes all that a store cannot remake into one archive. It needs no database."""

import os
import shutil
import zipfile
from pathlib import Path

from ...core.durable import replacing
from ...core.errors import EnvironmentFault, InputError
from ...core.home import home
from ...core.store_format import FORMAT
from ...ingest.evidence.store import BLOCK_BYTES, RECORD, EvidenceRecord, EvidenceStore, read_record
from ...provenance.masking.runs import KEY_NAME
from ...queries.answers import Answer
from ..store import Progress
from .archive import INDEX, SETTINGS, Index, file_member, record_member, setting_member
from .blobs import Inspector, at_rest, kept_files


class Backup(Answer):
    """What went into an archive."""

    path: str
    size: int
    """In bytes."""
    runs: list[str]
    settings: list[str]
    """The user's rules, filter, hunts and analyzers, by their paths in the home."""
    left_out: list[str]
    """Why each damaged run is not in it."""


def backup(
    evidence: EvidenceStore,
    path: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Backup:
    """The archive appears whole or not at all, and only its owner can read it."""
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise InputError("should be a file in a folder that exists", file=os.fspath(path))
    if target.exists() and not overwrite:
        raise InputError("exists already. --force replaces it.", file=os.fspath(path))
    with replacing(target, ".spoor-backup-") as file, zipfile.ZipFile(file, "w") as archive:
        writer = _Writer(evidence, archive)
        index = writer.write(progress)
    return Backup(
        path=os.fspath(path),
        size=target.stat().st_size,
        runs=index.runs,
        settings=index.settings,
        left_out=writer.left_out,
    )


class _Writer:
    def __init__(self, evidence: EvidenceStore, archive: zipfile.ZipFile) -> None:
        self._evidence, self._archive = evidence, archive
        self._inspector = Inspector()
        self._written: set[str] = set()
        self.left_out: list[str] = []

    def write(self, progress: Progress | None) -> Index:
        runs: list[str] = []
        paths = sorted(self._evidence.root.glob(f"*/{RECORD}"))
        for number, path in enumerate(paths, 1):
            if progress:
                progress(f"Backing up ({number} of {len(paths)})")
            try:
                runs += self._add_run(path)
            except EnvironmentFault as fault:
                self.left_out.append(str(fault))
        settings = [path for glob in SETTINGS for path in sorted(home().glob(glob))]
        names = [path.relative_to(home()).as_posix() for path in settings if path.is_file()]
        for name in names:
            self._archive.writestr(setting_member(name), (home() / name).read_bytes())
        key = self._evidence.root / KEY_NAME
        mask_key = key.read_bytes().hex() if key.exists() else None
        index = Index(format=FORMAT, runs=runs, settings=names, mask_key=mask_key)
        self._archive.writestr(INDEX, index.model_dump_json(indent=1))
        return index

    def _add_run(self, path: Path) -> list[str]:
        """The run's id, or nothing if it has been removed meanwhile."""
        if not (glimpsed := read_record(path)):
            return []
        if self._evidence.folder(glimpsed.run) != path.parent:
            raise EnvironmentFault(f"{path} names another run, {glimpsed.run}")
        with at_rest(self._evidence, glimpsed.run):
            if not (record := read_record(path)):
                return []
            self._add_files(record, path.parent)
            self._archive.writestr(record_member(record.run), record.model_dump_json(indent=1))
        return [record.run]

    def _add_files(self, record: EvidenceRecord, folder: Path) -> None:
        for file in kept_files(record):
            if damage := self._inspector.damage(folder, file):
                raise EnvironmentFault(f"{record.run}: {file.name} is {damage}")
        for file in kept_files(record):
            if file.blob not in self._written:
                self._written.add(file.blob)
                with (
                    (folder / file.blob).open("rb") as blob,
                    self._archive.open(file_member(file), "w", force_zip64=True) as copy,
                ):
                    shutil.copyfileobj(blob, copy, BLOCK_BYTES)
