"""Whether kept files still hold what their record says."""

import errno
import hashlib
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Literal

import zstandard

from ...ingest.evidence import frames
from ...ingest.evidence.store import BLOCK_BYTES, EvidenceRecord, EvidenceStore, KeptFile

Damage = Literal["missing", "changed"]


def kept_files(record: EvidenceRecord) -> list[KeptFile]:
    return [*record.files, *record.superseded]


def holds(blob: IO[bytes], file: KeptFile) -> bool:
    # Across frames, as readers go: else lines could be appended unseen.
    unpacker = zstandard.ZstdDecompressor()
    stream = unpacker.stream_reader(blob, read_across_frames=True) if file.packed else blob
    sha256, size = hashlib.sha256(), 0
    try:
        while size <= file.size and (block := stream.read(BLOCK_BYTES)):
            sha256.update(block)
            size += len(block)
    except zstandard.ZstdError:
        return False
    return (sha256.hexdigest(), size) == (file.sha256, file.size)


class Inspector:
    """Reads a file only once, however many runs share it by hard links."""

    def __init__(self) -> None:
        self._sound: set[tuple[object, ...]] = set()

    def damage(self, folder: Path, file: KeptFile) -> Damage | None:
        path = folder / file.blob
        if not path.is_file():
            return "missing"
        status = path.stat()
        identity = status.st_dev, status.st_ino, status.st_mtime_ns, file.blob, file.size
        if identity not in self._sound:
            with path.open("rb") as blob:
                if not holds(blob, file) or (file.packed and not frames.index_is_true(blob)):
                    return "changed"
            self._sound.add(identity)
        return None


@contextmanager
def at_rest(evidence: EvidenceStore, run: str) -> Generator[None]:
    """Keeps others from changing the run. Evidence that cannot be written is read unlocked."""
    with ExitStack() as stack:
        try:
            stack.enter_context(evidence.lock(run))
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC):
                raise
        yield
