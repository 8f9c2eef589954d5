"""The `struct sockaddr` in a SOCKADDR record."""

import os
import re

from ...addresses import canonical_ip
from ...events import Address

_UNIX, _INET, _INET6 = 1, 2, 10


def parse_sockaddr(raw: bytes) -> Address | None:
    """None for other families, such as netlink, and for an address that is too short."""
    if len(raw) < 2 or (raw[0] and raw[1]):
        return None
    # The family is in the machine's byte order, and no family needs more than one byte.
    family = raw[0] or raw[1]
    port = int.from_bytes(raw[2:4])
    if family == _INET and len(raw) >= 8:
        return Address(canonical_ip(raw[4:8]), port)
    if family == _INET6 and len(raw) >= 24:
        return Address(canonical_ip(raw[8:24]), port)
    if family == _UNIX:
        return Address(os.fsdecode(_unix_name(raw[2:])))
    return None


def parse_translated(text: str) -> Address | None:
    """Reads auditd's translation, such as `{ saddr_fam=inet laddr=192.0.2.1 lport=443 }`."""
    if unix := re.search(r"fam=local path=(.*?) ?\}\s*$", text):
        return Address(unix[1])
    inet = re.search(r"fam=inet6? laddr=([\w.:]+)\S* lport=(\d{1,5})", text)
    return Address(canonical_ip(inet[1]), int(inet[2])) if inet else None


def _unix_name(path: bytes) -> bytes:
    if path.startswith(b"\0"):
        return b"@" + path[1:].rstrip(b"\0")
    return path.partition(b"\0")[0]
