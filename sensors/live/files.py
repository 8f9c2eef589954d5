"""Finds the logs under the paths that are watched, as they appear, and follows each."""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from ...core.compression import without_suffixes
from ...core.errors import InputError
from ...core.manifest import MANIFEST_NAME, Manifest
from ...ingest.folders import Folder, survey_file
from ...ingest.registry import reader_for
from ...ingest.source import Source
from .following import Follower, Part, Trail
from .rotation import former_name, rotated
from .spool import Spool, SpoolFull

SCAN_SECONDS = 0.25
MAX_OPEN_LOGS = 64
"""`strace -ff` leaves thousands."""


class Trails(BaseModel):
    logs: dict[str, Trail] = {}
    """By the log's absolute path."""


def check_paths(paths: Sequence[Path]) -> None:
    """A log need not exist yet, but its folder must."""
    for path in paths:
        if not os.path.exists(path):
            if not os.path.isdir(path.absolute().parent):
                raise InputError("neither it nor its folder exists", file=path)
        elif not (os.path.isfile(path) or os.path.isdir(path)):
            raise InputError("not a regular file or a folder", file=path)
        elif not os.access(path, os.R_OK):
            raise InputError("permission denied", file=path)
        elif manifest := _manifest_at(path):
            survey_file(manifest)


def _manifest_at(path: Path) -> Path | None:
    found = sorted(path.glob(f"{MANIFEST_NAME}*")) if os.path.isdir(path) else [path]
    named = (each for each in found if without_suffixes(each.name) == MANIFEST_NAME)
    return next((each for each in named if os.path.isfile(each)), None)


class Files:
    def __init__(
        self,
        paths: Sequence[Path],
        spool: Spool,
        trails: Trails,
        save: Callable[[], None],
        tell: Callable[[str], None],
    ) -> None:
        self._paths = [Path(os.path.abspath(path)) for path in paths]
        self._spool, self._trails, self._save, self._tell = spool, trails, save, tell
        self._followers: dict[Path, Follower] = {}
        self._unrecognised: dict[Path, int] = {}
        self._failures: dict[Path, str] = {}
        self._declaring: Folder | None = None
        self._manifest_changed = 0
        self._next_scan = 0.0

    @property
    def manifest(self) -> Manifest | None:
        """The `run.json` among the paths, as last seen whole."""
        return self._declaring and self._declaring.manifest

    def poll(self) -> None:
        if time.monotonic() >= self._next_scan:
            self._scan()
            self._next_scan = time.monotonic() + SCAN_SECONDS
        for number, (path, follower) in enumerate(self._followers.items()):
            try:
                follower.poll()
                self._failures.pop(path, None)
            except SpoolFull:
                self._failures[path] = "the spool is full"
            except OSError as error:
                # A file that vanishes is being rotated.
                if path not in self._failures and not isinstance(error, FileNotFoundError):
                    self._tell(f"{path}: {error.strerror}; trying again")
                self._failures[path] = str(error.strerror).lower()
            if number >= MAX_OPEN_LOGS:
                follower.let_go()

    def close(self) -> None:
        for follower in self._followers.values():
            follower.let_go()

    def finish(self) -> None:
        """Takes all that is there now, and counts what could not be taken."""
        self._next_scan = self._manifest_changed = 0
        self.poll()
        for path, cause in self._failures.items():
            self._spool.count_loss(f"The end of {path.name} was not read: {cause}")
        for path in self._unrecognised:
            self._tell(f"skipped {path}: not a known format")
        self._keep_attachments()

    def _scan(self) -> None:
        self._read_manifest()
        attached = set(self._declaring.attachments if self._declaring else ())
        for given in self._paths:
            whole = os.path.isdir(given)
            for path in _files_in(given, self._spool.folder) if whole else [given]:
                if path not in self._followers and path not in attached:
                    with suppress(FileNotFoundError):
                        self._consider(path, whole)
        known = (Path(path) for path in self._trails.logs)
        for path in known:
            if path not in self._followers and any(map(path.is_relative_to, self._paths)):
                self._follow(path)

    def _consider(self, path: Path, in_folder: bool) -> None:
        """A file that the user named is followed at once, since it may rotate at any time."""
        if without_suffixes(path.name) == MANIFEST_NAME or str(path) in self._trails.logs:
            return
        if in_folder and (self._is_rotated(path) or not self._is_log(path)):
            return
        since = 0 if in_folder else max((time for time, _ in rotated(path)), default=0)
        part = Part(name=self._name_for(path), start=0)
        if in_folder or os.path.exists(path):
            self._trails.logs[str(path)] = Trail(parts=[part], since=since)
            self._save()

    def _follow(self, path: Path) -> None:
        trail = self._trails.logs[str(path)]
        self._followers[path] = Follower(path, trail, self._spool, self._save)

    def _is_rotated(self, path: Path) -> bool:
        former = former_name(path.name)
        log = path.with_name(former) if former else None
        return log is not None and (str(log) in self._trails.logs or os.path.isfile(log))

    def _is_log(self, path: Path) -> bool:
        size = path.stat().st_size
        if self._unrecognised.get(path) == size:
            return False
        samples = [path] if size else [former for _, former in rotated(path)]
        with suppress(InputError):
            if any(reader_for(Source(sample, sample.name)) for sample in samples):
                self._unrecognised.pop(path, None)
                return True
        self._unrecognised[path] = size
        return False

    def _name_for(self, path: Path) -> str:
        """The name that `spoor ingest` gives it, unless another log has that."""
        root = os.path.commonpath([p if os.path.isdir(p) else p.parent for p in self._paths])
        parts = (os.fsencode(part).lstrip(b".") for part in path.relative_to(root).parts)
        name = b"/".join(parts).decode(errors="backslashreplace")
        taken = {part.name for trail in self._trails.logs.values() for part in trail.parts}
        while name in taken or name.startswith("received/"):
            name = f"other/{name}"
        return name

    def _read_manifest(self) -> None:
        path = next(filter(None, map(_manifest_at, self._paths)), None)
        # A manifest that does not read is being written.
        with suppress(InputError, FileNotFoundError):
            if path and (changed := path.stat().st_mtime_ns) != self._manifest_changed:
                self._declaring, self._manifest_changed = survey_file(path), changed

    def _keep_attachments(self) -> None:
        if declaring := self._declaring:
            for path in declaring.attachments:
                copy = self._spool.folder / path.relative_to(declaring.path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)


def _files_in(folder: Path, spool: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        inner = (Path(parent, name) for name in sorted(folders) if not name.startswith("."))
        # The store may lie within the folder, and must not feed on itself.
        folders[:] = [path.name for path in inner if not spool.is_relative_to(path)]
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if os.path.isfile(path))
