"""Sorts segments into connections, UDP exchanges and lookups."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

from ...addresses import canonical_ip
from ...events import Address, Event, Flow, Gap
from . import dns
from .layers import ACK, SYN, TCP, Endpoint, Malformed, Segment
from .tcp import DNS_PORT, TcpConnection

MAX_OPEN_FLOWS = 32768
MAX_BUFFERED_BYTES = 64 * 1024 * 1024
_UDP_IDLE = 120 * 10**9
# A datagram that crosses a bridge shows on `any` once for each interface, within microseconds.
_ECHO_WINDOW = 10**6
_FIRST_EPHEMERAL_PORT = 32768

_Pair = tuple[Endpoint, Endpoint]


@dataclass(slots=True)
class _Exchange:
    flow: Flow
    client: Endpoint
    last_time: int = 0
    last_content: int = 0


class Traffic:
    """Holds a bounded number of flows. Past that, the one that has been idle longest is ended."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._connections: OrderedDict[_Pair, TcpConnection] = OrderedDict()
        self._exchanges: OrderedDict[_Pair, _Exchange] = OrderedDict()
        self._lookups = dns.Lookups(source)
        self._buffered = 0
        self._hellos_noted: set[str | None] = set()

    def add(self, segment: Segment, line: int, time: int) -> Iterator[Event]:
        """Yields the events that are now finished."""
        if segment.protocol == TCP:
            return self._tcp(segment, line, time)
        if DNS_PORT in (segment.sender[1], segment.receiver[1]) and (
            message := _dns_message(segment.payload)
        ):
            return self._lookups.add(message, segment.sender, segment.receiver, line, time)
        return self._udp(segment, line, time)

    def finish(self) -> Iterator[Event]:
        yield from self._lookups.finish()
        for connection in self._connections.values():
            yield from self._ended(connection)
        for exchange in self._exchanges.values():
            yield exchange.flow

    def _tcp(self, segment: Segment, line: int, time: int) -> Iterator[Event]:
        pair = _pair(segment)
        connection = self._connections.get(pair)
        if connection and connection.is_replaced_by(segment):
            yield from self._ended(connection)
            connection = None
        if connection is None:
            client, server = _tcp_roles(segment)
            flow = self._flow(segment, (client, server), line, time)
            connection = self._connections[pair] = TcpConnection(flow, client)
        self._connections.move_to_end(pair)
        for data in self._feed(connection, segment):
            if message := _dns_message(data):
                yield from self._lookups.add(message, segment.sender, segment.receiver, line, time)
        if len(self._connections) > MAX_OPEN_FLOWS:
            yield from self._ended(self._connections.popitem(last=False)[1])

    def _feed(self, connection: TcpConnection, segment: Segment) -> list[bytes]:
        """Past the budget for all connections, a name that spans segments is given up."""
        others = self._buffered - connection.buffered()
        messages = list(connection.add(segment))
        if others + connection.buffered() > MAX_BUFFERED_BYTES:
            connection.drop_buffers()
        self._buffered = others + connection.buffered()
        return messages

    def _ended(self, connection: TcpConnection) -> Iterator[Event]:
        self._buffered -= connection.buffered()
        flow = connection.flow()
        yield flow
        if connection.encrypted_hello and flow.name not in self._hellos_noted:
            self._hellos_noted.add(flow.name)
            text = (
                f"the TLS connection to {flow.name or flow.server.host} offered Encrypted Client "
                "Hello, so that name may be a cover for another"
            )
            yield Gap(source=flow.source, line=flow.line, time=flow.time, text=text)

    def _udp(self, segment: Segment, line: int, time: int) -> Iterator[Event]:
        pair = _pair(segment)
        if pair in self._exchanges and time - self._exchanges[pair].last_time > _UDP_IDLE:
            yield self._exchanges.pop(pair).flow
        if pair not in self._exchanges:
            flow = self._flow(segment, (segment.sender, segment.receiver), line, time)
            self._exchanges[pair] = _Exchange(flow, segment.sender)
        self._exchanges.move_to_end(pair)
        _count(self._exchanges[pair], segment, time)
        if len(self._exchanges) > MAX_OPEN_FLOWS:
            yield self._exchanges.popitem(last=False)[1].flow

    def _flow(self, segment: Segment, ends: _Pair, line: int, time: int) -> Flow:
        client, server = (Address(canonical_ip(host), port) for host, port in ends)
        return Flow(
            source=self._source,
            line=line,
            time=time,
            protocol="tcp" if segment.protocol == TCP else "udp",
            client=client,
            server=server,
            sent=0,
            received=0,
        )


def _dns_message(data: bytes) -> dns.DnsMessage | None:
    """None for anything else on the DNS port, which then shows as a flow with its bytes."""
    try:
        return dns.parse(data)
    except Malformed:
        return None


def _pair(segment: Segment) -> _Pair:
    sender, receiver = segment.sender, segment.receiver
    return (sender, receiver) if sender < receiver else (receiver, sender)


def _tcp_roles(first: Segment) -> _Pair:
    """Client and server. Without a handshake, the server has the lower port."""
    if first.flags & SYN:
        from_server = bool(first.flags & ACK)
    else:
        from_server = first.sender[1] < min(first.receiver[1], _FIRST_EPHEMERAL_PORT)
    return (first.receiver, first.sender) if from_server else (first.sender, first.receiver)


def _count(exchange: _Exchange, segment: Segment, time: int) -> None:
    content = hash(segment)
    echo = content == exchange.last_content and time - exchange.last_time < _ECHO_WINDOW
    exchange.last_content, exchange.last_time = content, time
    if echo:
        return
    flow = exchange.flow
    if segment.sender == exchange.client:
        flow.sent = (flow.sent or 0) + segment.size
    else:
        flow.received = (flow.received or 0) + segment.size
