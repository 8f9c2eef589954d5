"""One direction of a TCP connection."""

from dataclasses import dataclass, field

MAX_BUFFERED_BYTES = 128 * 1024
MAX_EARLY_SEGMENTS = 64
_WRAP = 2**32


@dataclass(slots=True)
class Stream:
    """Counts bytes by sequence number, so that none counts twice, and puts wanted ones in order."""

    start: int | None = None
    """The sequence number of the first byte."""
    size: int = 0
    wanted: bool = False
    data: bytes = b""
    """Bytes in order that nobody has consumed yet."""
    _next: int = 0
    _early: dict[int, bytes] = field(default_factory=dict[int, bytes])

    def offset(self, sequence: int) -> int:
        """The position in the stream. Numbers wrap, so it is the one nearest to the end."""
        ahead = sequence - (sequence if self.start is None else self.start) - self.size
        return self.size + (ahead + _WRAP // 2) % _WRAP - _WRAP // 2

    def add(self, sequence: int, payload: bytes, size: int) -> bool:
        """Whether `data` grew."""
        if self.start is None:
            self.start = sequence
        offset = self.offset(sequence)
        self.size = max(self.size, offset + size)
        if not self.wanted or offset + len(payload) <= self._next:
            return False
        if len(payload) > len(self._early.get(offset, b"")):
            self._early[offset] = payload
        grew = self._join()
        if len(self._early) > MAX_EARLY_SEGMENTS or self.buffered() > MAX_BUFFERED_BYTES:
            self.stop()
        return grew and self.wanted

    def stop(self) -> None:
        """From now on, only count."""
        self.wanted, self.data = False, b""
        self._early.clear()

    def resume(self, offset: int) -> None:
        """Collects again, from a position in the stream."""
        self.wanted, self._next = True, offset

    def buffered(self) -> int:
        return len(self.data) + sum(map(len, self._early.values()))

    def _join(self) -> bool:
        before = self._next
        for offset in sorted(self._early):
            if offset > self._next:
                break
            fresh = self._early.pop(offset)[self._next - offset :]
            self.data += fresh
            self._next += len(fresh)
        return self._next > before
