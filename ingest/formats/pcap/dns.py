"""DNS messages, and the pairing of questions with their answers.

dnspython refuses what a server would, such as a name too long. Here that name is the evidence.
"""

import struct
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...addresses import canonical_ip
from ...events import Lookup
from .layers import Endpoint, Malformed
from .names import printable

MAX_QUESTIONS = 4096
# A question that comes again this soon is a retry, or the same packet on a second interface.
_REPEAT_WINDOW = 30 * 10**9
_MAX_NAME_STEPS = 256
_A, _CNAME, _AAAA = 1, 5, 28


class DnsMessage(NamedTuple):
    identity: int
    is_answer: bool
    name: str
    kind: int
    addresses: list[str]


def parse(data: bytes) -> DnsMessage:
    try:
        identity, flags, questions, answers = struct.unpack_from("!HHHH4x", data)
        if questions != 1:
            raise Malformed(f"the DNS message holds {questions} questions")
        name, at = _name(data, 12)
        (kind,) = struct.unpack_from("!H2x", data, at)
    except (struct.error, IndexError):
        raise Malformed("the DNS message ends within its question") from None
    addresses = _addresses(name, _answers(data, at + 4, answers))
    return DnsMessage(identity, bool(flags & 0x8000), name, kind, addresses)


def _name(data: bytes, at: int) -> tuple[str, int]:
    labels: list[bytes] = []
    end = None
    for _ in range(_MAX_NAME_STEPS):
        size = data[at]
        if size == 0:
            return printable(b".".join(labels)) or ".", end or at + 1
        if size >= 0xC0:
            end = end or at + 2
            at = (size & 0x3F) << 8 | data[at + 1]
        elif size < 0x40:
            labels.append(data[at + 1 : at + 1 + size])
            at += 1 + size
        else:
            break
    raise Malformed("a DNS name is invalid, or points at itself")


def _answers(data: bytes, at: int, count: int) -> Iterator[tuple[str, int, str]]:
    """Owner, type and value of the address and alias records, as far as they were captured."""
    try:
        for _ in range(count):
            owner, at = _name(data, at)
            kind, size = struct.unpack_from("!H6xH", data, at)
            value = data[at + 10 : at + 10 + size]
            if kind == _CNAME:
                yield owner, kind, _name(data, at + 10)[0]
            elif (kind, size) in ((_A, 4), (_AAAA, 16)) and len(value) == size:
                yield owner, kind, canonical_ip(value)
            at += 10 + size
    except (struct.error, IndexError):
        return


def _addresses(name: str, answers: Iterator[tuple[str, int, str]]) -> list[str]:
    aliases: dict[str, str] = {}
    owned: defaultdict[str, list[str]] = defaultdict(list)
    for owner, kind, value in answers:
        if kind == _CNAME:
            aliases[owner] = value
        else:
            owned[owner].append(value)
    addresses = list(owned[name])
    while name in aliases:
        name = aliases.pop(name)
        addresses += owned[name]
    return list(dict.fromkeys(addresses))


class Lookups:
    """One Lookup for each question, timed by its first packet, whether answered or not."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._recent: OrderedDict[tuple[Endpoint, bytes, int, str, int], Lookup] = OrderedDict()

    def add(
        self, message: DnsMessage, sender: Endpoint, receiver: Endpoint, line: int, time: int
    ) -> Iterator[Lookup]:
        """Yields the lookups that nothing can be added to any more."""
        client, resolver = (receiver, sender) if message.is_answer else (sender, receiver)
        key = (client, resolver[0], message.identity, message.name, message.kind)
        if key in self._recent and time - self._recent[key].time > _REPEAT_WINDOW:
            yield self._recent.pop(key)
        if key not in self._recent:
            self._recent[key] = Lookup(
                source=self._source,
                line=line,
                time=time,
                name=message.name,
                addresses=[],
                resolver=canonical_ip(resolver[0]),
            )
        if message.is_answer:
            lookup = self._recent[key]
            lookup.addresses = list(dict.fromkeys(lookup.addresses + message.addresses))
        if len(self._recent) > MAX_QUESTIONS:
            yield self._recent.popitem(last=False)[1]

    def finish(self) -> Iterator[Lookup]:
        yield from self._recent.values()
