"""From a frame to a TCP segment or a UDP datagram.

Headers are unpacked directly, without an object for each layer: most packets only add to a count.
"""

import struct
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple

TCP, UDP = 6, 17
FIN, SYN, RST, ACK = 0x01, 0x02, 0x04, 0x10
MAX_FRAGMENTED_PACKETS = 256
MAX_FRAGMENTS = 128

# Where the EtherType is, and where the header ends: Ethernet, Linux cooked v1 and v2.
_TYPED_LINKS = {1: (12, 14), 113: (14, 16), 276: (0, 20)}
# The size of the header before an IP packet: loopback and raw links.
_IP_LINKS = {0: 4, 108: 4, 12: 0, 14: 0, 101: 0, 228: 0, 229: 0}
_VLAN_TYPES = (b"\x81\x00", b"\x88\xa8", b"\x91\x00")
_IP_TYPES = (b"\x08\x00", b"\x86\xdd")
_OPTION_HEADERS = (0, 43, 60, 135)
_FRAGMENT_HEADER, _AUTHENTICATION_HEADER = 44, 51
_PROTOCOL_NAMES = {1: "ICMP", 2: "IGMP", 58: "ICMP"}
_IPV4 = struct.Struct("!BxHHHxB2x4s4s")
_IPV6 = struct.Struct("!4xHBx16s16s")
_TCP = struct.Struct("!HHIIBB")
_UDP = struct.Struct("!HH4x")

Endpoint = tuple[bytes, int]


class Irrelevant(Exception):
    """The packet says nothing about connections or names. The message is the reason."""


class Malformed(Exception):
    """The packet cannot be decoded. The message is the cause."""


class Segment(NamedTuple):
    protocol: int
    sender: Endpoint
    receiver: Endpoint
    payload: bytes
    size: int
    """Of the payload on the wire, which can be more than was captured."""
    sequence: int = 0
    acknowledged: int = 0
    flags: int = 0


class _Datagram(NamedTuple):
    protocol: int
    sender: bytes
    receiver: bytes
    body: bytes
    size: int


@dataclass(slots=True)
class _Fragments:
    pieces: dict[int, _Datagram] = field(default_factory=dict[int, _Datagram])
    size: int | None = None

    def whole(self) -> _Datagram | None:
        body, covered = b"", 0
        for offset in sorted(self.pieces):
            if offset > covered:
                return None
            piece = self.pieces[offset]
            if offset <= len(body):
                body += piece.body[len(body) - offset :]
            covered = max(covered, offset + piece.size)
        if self.size is None or covered < self.size:
            return None
        return self.pieces[0]._replace(body=body, size=self.size)


class Decoder:
    """Decodes the frames of one capture, and keeps IP fragments until their packet is whole."""

    def __init__(self) -> None:
        self._fragments: OrderedDict[tuple[bytes, bytes, int], _Fragments] = OrderedDict()

    def decode(self, link_type: int, frame: bytes) -> Segment | None:
        """None for a fragment that waits for the others."""
        try:
            packet = _ip_packet(link_type, frame)
            version = packet[0] >> 4
            if version not in (4, 6):
                raise Malformed(f"the packet claims IP version {version}")
            datagram = self._ipv4(packet) if version == 4 else self._ipv6(packet)
            return datagram and _segment(datagram)
        except (struct.error, IndexError):
            raise Malformed("the packet ends within its headers") from None

    def _ipv4(self, packet: bytes) -> _Datagram | None:
        first, size, identity, fragment, protocol, sender, receiver = _IPV4.unpack_from(packet)
        start = (first & 0x0F) * 4
        # Segmentation offload leaves the length at 0.
        size = size or len(packet)
        if not 20 <= start <= size:
            raise Malformed("the lengths in the IP header are impossible")
        datagram = _Datagram(protocol, sender, receiver, packet[start:size], size - start)
        if not fragment & 0x3FFF:
            return datagram
        offset, more = (fragment & 0x1FFF) * 8, bool(fragment & 0x2000)
        return self._reassemble(datagram, protocol << 16 | identity, offset, more)

    def _ipv6(self, packet: bytes) -> _Datagram | None:
        size, protocol, sender, receiver = _IPV6.unpack_from(packet)
        size = size or len(packet) - 40
        datagram = _past_options(
            _Datagram(protocol, sender, receiver, packet[40 : 40 + size], size)
        )
        if datagram.protocol != _FRAGMENT_HEADER:
            return datagram
        protocol, fragment, identity = struct.unpack_from("!BxHI", datagram.body)
        piece = _Datagram(protocol, sender, receiver, datagram.body[8:], datagram.size - 8)
        whole = self._reassemble(piece, identity, fragment & 0xFFF8, bool(fragment & 1))
        return whole and _past_options(whole)

    def _reassemble(
        self, piece: _Datagram, identity: int, offset: int, more: bool
    ) -> _Datagram | None:
        key = (piece.sender, piece.receiver, identity)
        fragments = self._fragments.setdefault(key, _Fragments())
        if len(fragments.pieces) >= MAX_FRAGMENTS:
            raise Malformed(f"the packet has more than {MAX_FRAGMENTS} fragments")
        fragments.pieces.setdefault(offset, piece)
        if not more:
            fragments.size = offset + piece.size
        if whole := fragments.whole():
            del self._fragments[key]
        elif len(self._fragments) > MAX_FRAGMENTED_PACKETS:
            self._fragments.popitem(last=False)
        return whole


def _ip_packet(link_type: int, frame: bytes) -> bytes:
    if link_type in _IP_LINKS:
        return frame[_IP_LINKS[link_type] :]
    if link_type not in _TYPED_LINKS:
        raise Malformed(f"link type {link_type} is not supported")
    at, start = _TYPED_LINKS[link_type]
    while (kind := frame[at : at + 2]) in _VLAN_TYPES:
        at, start = start + 2, start + 4
    if len(frame) < start:
        raise Malformed("the packet ends within its headers")
    if kind not in _IP_TYPES:
        raise Irrelevant("ARP" if kind == b"\x08\x06" else "not IP")
    return frame[start:]


def _past_options(datagram: _Datagram) -> _Datagram:
    protocol, sender, receiver, body, size = datagram
    at = 0
    while protocol in _OPTION_HEADERS or protocol == _AUTHENTICATION_HEADER:
        units = body[at + 1]
        length = (units + 2) * 4 if protocol == _AUTHENTICATION_HEADER else (units + 1) * 8
        protocol, at = body[at], at + length
    return _Datagram(protocol, sender, receiver, body[at:], size - at)


def _segment(datagram: _Datagram) -> Segment:
    protocol, sender, receiver, body, size = datagram
    if protocol == UDP:
        from_port, to_port = _UDP.unpack_from(body)
        return Segment(UDP, (sender, from_port), (receiver, to_port), body[8:], max(size - 8, 0))
    if protocol != TCP:
        raise Irrelevant(_PROTOCOL_NAMES.get(protocol, f"IP protocol {protocol}"))
    from_port, to_port, sequence, acknowledged, offset, flags = _TCP.unpack_from(body)
    start = (offset >> 4) * 4
    if not 20 <= start <= size:
        raise Malformed("the length of the TCP header is impossible")
    ends = (sender, from_port), (receiver, to_port)
    return Segment(TCP, *ends, body[start:], size - start, sequence, acknowledged, flags)
