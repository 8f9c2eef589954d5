"""The pcap and pcapng containers."""

import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

MAX_RECORD_BYTES = 16 * 1024 * 1024
_SECOND = 10**9
# Byte order, nanoseconds in a tick, and the size of a record's header.
_PCAP_MAGIC = {
    b"\xd4\xc3\xb2\xa1": ("<", 1000, 16),
    b"\xa1\xb2\xc3\xd4": (">", 1000, 16),
    b"\x4d\x3c\xb2\xa1": ("<", 1, 16),
    b"\xa1\xb2\x3c\x4d": (">", 1, 16),
    b"\x34\xcd\xb2\xa1": ("<", 1000, 24),
    b"\xa1\xb2\xcd\x34": (">", 1000, 24),
}
_SECTION = b"\x0a\x0d\x0d\x0a"
_SECTION_ORDER = {b"\x4d\x3c\x2b\x1a": "<", b"\x1a\x2b\x3c\x4d": ">"}
_INTERFACE, _OLD_PACKET, _SIMPLE_PACKET, _STATISTICS, _PACKET = 1, 2, 3, 5, 6
_RESOLUTION_OPTION, _OFFSET_OPTION = 9, 14
_DROP_OPTIONS = (5, 7)


class DamagedCapture(Exception):
    """The container is broken here, so no later packet can be found."""


class Frame(NamedTuple):
    time: int
    link_type: int
    data: bytes


class BadFrame(NamedTuple):
    """A packet that cannot be read, in a container that goes on."""

    cause: str


class Dropped(NamedTuple):
    """The capturing program's own count of the packets that it lost."""

    packets: int


class _Interface(NamedTuple):
    link_type: int
    ticks_per_second: int
    offset_seconds: int


def is_capture(head: bytes) -> bool:
    return head[:4] in _PCAP_MAGIC or (head[:4] == _SECTION and head[8:12] in _SECTION_ORDER)


def frames(file: IO[bytes]) -> Iterator[Frame | BadFrame | Dropped]:
    magic = _take(file, 4)
    if magic in _PCAP_MAGIC:
        return _pcap_frames(file, magic)
    if magic == _SECTION:
        return _pcapng_frames(file)
    raise DamagedCapture("the file starts like neither pcap nor pcapng")


def _take(file: IO[bytes], size: int) -> bytes:
    if not 0 <= size <= MAX_RECORD_BYTES:
        raise DamagedCapture(f"a record claims {size} bytes, so the rest cannot be read")
    data = file.read(size)
    if len(data) < size:
        raise DamagedCapture("the capture ends in the middle of a record")
    return data


def _pcap_frames(file: IO[bytes], magic: bytes) -> Iterator[Frame]:
    order, tick, header_size = _PCAP_MAGIC[magic]
    link_type = struct.unpack(order + "16xI", _take(file, 20))[0] & 0xFFFF
    record = struct.Struct(order + "III")
    while header := file.read(header_size):
        if len(header) < header_size:
            header += _take(file, header_size - len(header))
        # Files joined with `cat` repeat their header.
        if header[:4] == magic and struct.unpack_from(order + "HH", header, 4) == (2, 4):
            header += _take(file, 24 - header_size)
            link_type = struct.unpack(order + "20xI", header)[0] & 0xFFFF
            continue
        seconds, ticks, size = record.unpack_from(header)
        yield Frame(seconds * _SECOND + ticks * tick, link_type, _take(file, size))


def _blocks(file: IO[bytes]) -> Iterator[tuple[str, int, bytes]]:
    """Each block's byte order, type and body. The first block's type has been read already."""
    order, kind = "<", _SECTION
    while kind:
        start = _take(file, 8)
        if kind == _SECTION:
            order = _SECTION_ORDER.get(start[4:], order)
        number, size = struct.unpack(order + "II", kind + start[:4])
        rest = start[4:] + _take(file, size - 12)
        if rest[-4:] != start[:4]:
            raise DamagedCapture("the two lengths of a block differ, so the rest cannot be read")
        yield order, number, rest[:-4]
        kind = file.read(4)


def _pcapng_frames(file: IO[bytes]) -> Iterator[Frame | BadFrame | Dropped]:
    interfaces: list[_Interface] = []
    for order, kind, body in _blocks(file):
        if kind in (_PACKET, _OLD_PACKET, _SIMPLE_PACKET):
            yield _packet(order, kind, body, interfaces)
        elif kind == _INTERFACE:
            interfaces.append(_interface(order, body))
        elif kind == _STATISTICS:
            options = _options(order, body[12:])
            if lost := sum(_number(order, options.get(code, b"")) for code in _DROP_OPTIONS):
                yield Dropped(lost)
        elif kind == int.from_bytes(_SECTION):
            interfaces = []


def _number(order: str, value: bytes, signed: bool = False) -> int:
    return int.from_bytes(value[:8], "little" if order == "<" else "big", signed=signed)


def _options(order: str, data: bytes) -> dict[int, bytes]:
    options: dict[int, bytes] = {}
    at = 0
    while at + 4 <= len(data):
        code, size = struct.unpack_from(order + "HH", data, at)
        options[code] = data[at + 4 : at + 4 + size]
        at += 4 + size + -size % 4
    return options


def _interface(order: str, body: bytes) -> _Interface:
    options = _options(order, body[8:])
    resolution = (options.get(_RESOLUTION_OPTION) or b"\x06")[0]
    ticks = 2 ** (resolution & 0x7F) if resolution & 0x80 else 10**resolution
    offset = _number(order, options.get(_OFFSET_OPTION, b""), signed=True)
    return _Interface(_number(order, body[:2]), ticks, offset)


def _packet(order: str, kind: int, body: bytes, interfaces: list[_Interface]) -> Frame | BadFrame:
    try:
        if kind == _SIMPLE_PACKET:
            return Frame(0, interfaces[0].link_type, body[4 : 4 + _number(order, body[:4])])
        layout = "IIII" if kind == _PACKET else "H2xIII"
        index, high, low, size = struct.unpack_from(order + layout, body)
        link_type, ticks, offset = interfaces[int(index)]
    except struct.error:
        return BadFrame("the packet's block is too short")
    except IndexError:
        return BadFrame("the packet names an interface that the capture does not describe")
    time = (high << 32 | low) * _SECOND // ticks + offset * _SECOND
    return Frame(time if 0 <= time < 2**63 else 0, link_type, body[20 : 20 + size])
