"""The run's DNS. Each name gets an address of its own, so a connection tells which it meant."""

import re
import struct
from dataclasses import dataclass
from ipaddress import IPv4Network

import dns.exception
import dns.message
import dns.name
import dns.rrset
from dns.flags import Flag
from dns.rcode import Rcode
from dns.rdataclass import RdataClass
from dns.rdatatype import RdataType

from .policy import Policy

POOL = IPv4Network("198.19.0.0/16")

_HEADER = struct.Struct("!HH8x")
_HOST_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_SECONDS_TO_LIVE = 300


@dataclass(frozen=True, slots=True)
class Question:
    id: int
    owner: dns.name.Name
    type: RdataType
    class_: RdataClass

    @property
    def labels(self) -> tuple[bytes, ...]:
        return self.owner.labels[:-1]

    @property
    def name(self) -> str:
        return b".".join(self.labels).decode("ascii", "backslashreplace").lower()


def read_question(datagram: bytes) -> Question | None:
    """The first question of a query, or None if the datagram is anything else.

    The rest is left unread: damage there must not hide a name, nor its size hold up the gateway.
    """
    try:
        id, flags = _HEADER.unpack_from(datagram)
        owner, size = dns.name.from_wire(datagram, _HEADER.size)
        type, class_ = struct.unpack_from("!HH", datagram, _HEADER.size + size)
    except (dns.exception.DNSException, struct.error):
        return None
    # A name that points elsewhere could only point into the header.
    if flags & Flag.QR or size != len(owner.to_digestable()):
        return None
    return Question(id, owner, RdataType.make(type), RdataClass.make(class_))


class Resolver:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._addresses: dict[str, str] = {}
        self._names: dict[str, str] = {}

    def host_at(self, address: str) -> str:
        """The name that was given this address, or else the address."""
        return self._names.get(address, address)

    async def answer(self, question: Question) -> bytes:
        name = question.name
        if name not in self._addresses:
            if not await self._exists(name):
                return _reply(question, Rcode.NXDOMAIN)
            if not self._assign(name):
                return _reply(question, Rcode.SERVFAIL)
        address = self._addresses[name] if question.type == RdataType.A else None
        return _reply(question, Rcode.NOERROR, address)

    async def _exists(self, name: str) -> bool:
        if _HOST_NAME.fullmatch(name):
            return await self._policy.resolves(name)
        return self._policy.sinkholes

    def _assign(self, name: str) -> bool:
        # The questions for A and AAAA arrive together, and the other may have been here first.
        if name not in self._addresses and len(self._names) < POOL.num_addresses - 2:
            address = str(POOL[len(self._names) + 1])
            self._addresses[name] = address
            self._names[address] = name
        return name in self._addresses


def _reply(question: Question, code: Rcode, address: str | None = None) -> bytes:
    reply = dns.message.Message(question.id)
    reply.flags = Flag.QR | Flag.RD | Flag.RA
    reply.set_rcode(code)
    reply.question.append(dns.rrset.RRset(question.owner, question.class_, question.type))
    if address:
        record = dns.rrset.from_text(question.owner, _SECONDS_TO_LIVE, "IN", "A", address)
        reply.answer.append(record)
    return reply.to_wire()
