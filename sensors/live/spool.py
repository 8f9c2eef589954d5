"""The spool: a run folder of raw logs, which only grow."""

import errno
import os
import threading
from collections import Counter
from pathlib import Path

from ...core.durable import sync, write_whole

_BLOCK_BYTES = 1 << 16
_FALCO_LOG, _OTLP_LOG = "received/falco.jsonl", "received/otlp.jsonl"


class SpoolFull(Exception):
    """Nothing of the record was kept."""


class Spool:
    """Safe to share between threads."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder = folder
        self._max_bytes = max_bytes
        self._mutex = threading.Lock()
        self._losses: Counter[str] = Counter()
        self._unsynced: set[str] = set()
        self._sizes = {
            path.relative_to(folder).as_posix(): path.stat().st_size
            for path in folder.rglob("*")
            if path.is_file()
        }
        self.size = sum(self._sizes.values())
        self.full = False
        """The last record did not fit."""
        for name in self._sizes.keys() & {_FALCO_LOG, _OTLP_LOG}:
            self._drop_torn_line(name)

    def sizes(self) -> dict[str, int]:
        with self._mutex:
            return dict(self._sizes)

    def size_of(self, name: str) -> int:
        return self._sizes.get(name, 0)

    def read(self, name: str, start: int, end: int) -> bytes:
        if end <= start:
            return b""
        with (self.folder / name).open("rb", buffering=0) as file:
            return os.pread(file.fileno(), end - start, start)

    def append(self, name: str, data: bytes) -> None:
        """All or nothing. It now outlasts this process, and after `sync` the machine."""
        with self._mutex:
            try:
                self._write(name, data)
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    raise
                self.full = True
                raise SpoolFull from error
            self.full = False

    def _write(self, name: str, data: bytes) -> None:
        path, size = self.folder / name, self.size_of(name)
        if self.size + len(data) > self._max_bytes:
            raise OSError(errno.EDQUOT, "the spool is full")
        if name not in self._sizes:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._unsynced.update(map(str, Path(name).parents))
        with path.open("ab", buffering=0) as file:
            try:
                rest = memoryview(data)
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError:
                file.truncate(size)
                raise
        self._sizes[name] = size + len(data)
        self.size += len(data)

    def sync(self, name: str) -> None:
        folders = set(self._unsynced)
        for each in (name, *folders) if name in self._sizes else ():
            sync(self.folder / each)
        self._unsynced -= folders

    def cut(self, name: str, size: int) -> None:
        with self._mutex:
            if size < self.size_of(name):
                os.truncate(self.folder / name, size)
                self.size -= self._sizes[name] - size
                self._sizes[name] = size

    def add_falco(self, lines: bytes, *, sync: bool = True) -> None:
        self.append(_FALCO_LOG, lines)
        if sync:
            self.sync_falco()

    def sync_falco(self) -> None:
        self.sync(_FALCO_LOG)

    def add_traces(self, line: bytes) -> None:
        self.append(_OTLP_LOG, line)
        self.sync(_OTLP_LOG)

    def count_loss(self, what: str) -> None:
        """`what` is a sentence without its full stop. It becomes a gap of the run."""
        with self._mutex:
            self._losses[what] += 1

    def take_losses(self) -> Counter[str]:
        with self._mutex:
            losses, self._losses = self._losses, Counter[str]()
        return losses

    def _drop_torn_line(self, name: str) -> None:
        """It was never acknowledged, so its sender still has it."""
        end = self.size_of(name)
        while end:
            start = max(end - _BLOCK_BYTES, 0)
            end = start + self.read(name, start, end).rfind(b"\n") + 1
            if end > start:
                break
        self.cut(name, end)


def replace_file(path: Path, content: bytes) -> None:
    """Leaves the old content or the new, whatever happens meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
    sync(path.parent)
