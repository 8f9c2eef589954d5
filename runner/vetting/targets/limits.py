"""How large a target may be."""

from ....core.errors import InputError

MAX_MB = 512
MAX_FILES = 50_000
MAX_DEPTH = 64


class Budget:
    """Counts the entries of one folder or archive, and refuses it at the first that is too many."""

    def __init__(self, shown: object) -> None:
        self._shown, self._files, self._bytes = shown, 0, 0

    def spend(self, name: str, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > MAX_FILES:
            raise InputError(f"holds more than {MAX_FILES:,} files", file=self._shown)
        if self._bytes > MAX_MB << 20:
            raise InputError(f"holds more than {MAX_MB} MiB", file=self._shown)
        if name.count("/") >= MAX_DEPTH:
            raise InputError(f"is over {MAX_DEPTH} folders deep", file=self._shown)
