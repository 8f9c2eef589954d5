"""One TCP connection: whether it came about, what it carried, and whom it asked for."""

from collections.abc import Iterator

from ...events import Flow
from .layers import ACK, FIN, RST, SYN, Endpoint, Segment
from .names import TLS_HANDSHAKE, greeting
from .stream import Stream

DNS_PORT = 53
# A protocol that starts in plain text switches to TLS within its first few commands.
_STARTTLS_WINDOW = 4096
# The greeting is read again as it grows. This many bytes in all allow 2,000 one-byte segments.
_MAX_SCANNED_BYTES = 2 * 1024 * 1024


class TcpConnection:
    __slots__ = (
        "_client",
        "_closed",
        "_established",
        "_flow",
        "_received",
        "_scanned",
        "_sent",
        "_upgradable",
        "encrypted_hello",
    )

    def __init__(self, flow: Flow, client: Endpoint) -> None:
        self._flow = flow
        self._client = client
        self._sent = Stream(wanted=True)
        self._received = Stream(wanted=flow.server.port == DNS_PORT)
        self._established = False
        self._closed = False
        self._upgradable = False
        self._scanned = 0
        self.encrypted_hello = False

    def is_replaced_by(self, segment: Segment) -> bool:
        """Whether the segment opens a new connection between the same ports."""
        if segment.flags & (SYN | ACK) != SYN:
            return False
        if segment.sender != self._client:
            return self._established or self._closed
        return self._sent.start is None or (segment.sequence + 1 - self._sent.start) % 2**32 != 0

    def add(self, segment: Segment) -> Iterator[bytes]:
        """Yields the DNS messages that the segment completes."""
        from_client = segment.sender == self._client
        stream = self._sent if from_client else self._received
        sequence, flags = segment.sequence, segment.flags
        self._closed = self._closed or bool(flags & (FIN | RST))
        if flags & RST:
            return
        if flags & ACK:
            self._established = True
            # Where the SYN was missed, its answer still says where the client's bytes start.
            if flags & SYN and not from_client and self._sent.start is None:
                self._sent.start = segment.acknowledged
        if flags & SYN:
            sequence += 1
            stream.start = sequence if stream.start is None else stream.start
        if not segment.size:
            return
        if from_client:
            self._notice_upgrade(segment)
        if stream.add(sequence, segment.payload, segment.size):
            yield from self._consume(stream)

    def buffered(self) -> int:
        return self._sent.buffered() + self._received.buffered()

    def drop_buffers(self) -> None:
        self._sent.stop()
        self._received.stop()

    def flow(self) -> Flow:
        self._flow.sent, self._flow.received = self._sent.size, self._received.size
        self._flow.refused = not self._established
        return self._flow

    def _notice_upgrade(self, segment: Segment) -> None:
        """After STARTTLS or a SOCKS handshake, a ClientHello starts a segment."""
        if self._upgradable and segment.payload.startswith(TLS_HANDSHAKE):
            self._upgradable = False
            offset = self._sent.offset(segment.sequence)
            if 0 < offset < _STARTTLS_WINDOW:
                self._sent.resume(offset)

    def _consume(self, stream: Stream) -> Iterator[bytes]:
        if self._flow.server.port == DNS_PORT:
            yield from _dns_messages(stream)
            return
        found = greeting(stream.data)
        self._flow.name, self._flow.named_by = found.name, found.named_by
        self.encrypted_hello = found.encrypted_hello
        self._scanned += len(stream.data)
        if found.complete or self._scanned > _MAX_SCANNED_BYTES:
            self._upgradable = found.name is None and not stream.data.startswith(TLS_HANDSHAKE)
            stream.stop()


def _dns_messages(stream: Stream) -> Iterator[bytes]:
    while len(stream.data) >= (end := 2 + int.from_bytes(stream.data[:2])):
        message, stream.data = stream.data[2:end], stream.data[end:]
        yield message
