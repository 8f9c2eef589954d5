"""Packet captures, pcap and pcapng: connections, the names that they ask for, and DNS lookups."""

from collections.abc import Iterator

from ...account import Account
from ...events import Event, Gap
from ...reader import Reader
from ...source import Source
from .capture import BadFrame, DamagedCapture, Dropped, Frame, frames, is_capture
from .layers import Decoder, Irrelevant, Malformed, Segment
from .traffic import Traffic


def _numbered(source: Source, account: Account) -> Iterator[tuple[int, Frame | Dropped]]:
    number = 0
    causes: list[str] = []
    try:
        with source.as_binary().open(causes) as file:
            for frame in frames(file):
                number += not isinstance(frame, Dropped)
                if isinstance(frame, BadFrame):
                    account.reject(number, frame.cause)
                else:
                    yield max(number, 1), frame
    except DamagedCapture as damage:
        account.reject(number + 1, causes[0] if causes else str(damage))
    else:
        if causes:
            account.reject(number + 1, causes[0], lines=0)


def _decoded(decoder: Decoder, frame: Frame, number: int, account: Account) -> Segment | None:
    try:
        segment = decoder.decode(frame.link_type, frame.data)
    except Irrelevant as reason:
        account.ignore(str(reason))
    except Malformed as cause:
        account.reject(number, str(cause))
    else:
        account.use()
        return segment
    return None


def _read(source: Source, account: Account) -> Iterator[Event]:
    decoder, traffic = Decoder(), Traffic(source.name)
    cut_seen = False
    for number, frame in _numbered(source, account):
        if isinstance(frame, Dropped):
            text = f"the capture reports {frame.packets} dropped packets"
            yield Gap(source=source.name, line=number, text=text)
        elif segment := _decoded(decoder, frame, number, account):
            yield from traffic.add(segment, number, frame.time)
            if len(segment.payload) < segment.size and not cut_seen:
                cut_seen = True
                text = "packets were captured only in part, so host names may be missing"
                yield Gap(source=source.name, line=number, time=frame.time, text=text)
    yield from traffic.finish()


READER = Reader(format="pcap", view="network", claims=is_capture, read=_read, binary=True)
