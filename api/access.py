"""Who may do what: the read token, the write token, and the hosts and origins that are ours."""

import enum
import hmac
import ipaddress
import os
import re
import secrets
from dataclasses import dataclass, field
from typing import Self

from ..core.errors import InputError

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::[0-9]{1,5})?", re.ASCII)


class Access(enum.IntEnum):
    NONE = 0
    READ = 1
    WRITE = 2


@dataclass(frozen=True)
class Policy:
    read_token: str = field(repr=False)
    write_token: str | None = field(default=None, repr=False)
    """Without one, the server is read-only."""
    hosts: frozenset[str] = frozenset()
    """Names by which the server is reached, besides `localhost` and bare addresses."""

    def __post_init__(self) -> None:
        tokens = {"SPOOR_TOKEN": self.read_token, "SPOOR_WRITE_TOKEN": self.write_token}
        for name, token in tokens.items():
            if token is not None and not re.fullmatch(r"[!-~]+", token):
                raise InputError(f"{name} must be printable ASCII, with no space")
        if self.read_token == self.write_token:
            raise InputError("SPOOR_WRITE_TOKEN must differ from SPOOR_TOKEN")

    @classmethod
    def from_environment(cls, hosts: tuple[str, ...] = ()) -> Self:
        return cls(
            read_token=os.environ.get("SPOOR_TOKEN", "").strip() or secrets.token_urlsafe(24),
            write_token=os.environ.get("SPOOR_WRITE_TOKEN", "").strip() or None,
            hosts=frozenset(_name(host) or host for host in hosts),
        )

    def access(self, authorization: object) -> Access:
        """What the value of an Authorization header allows."""
        if not isinstance(authorization, str):
            return Access.NONE
        scheme, _, given = authorization.partition(" ")
        offered = given.strip().encode(errors="replace")
        for access, token in ((Access.WRITE, self.write_token), (Access.READ, self.read_token)):
            if (
                token
                and scheme.lower() == "bearer"
                and hmac.compare_digest(offered, token.encode())
            ):
                return access
        return Access.NONE

    def is_our_host(self, header: str) -> bool:
        """DNS rebinding needs a name that the attacker holds, so a bare address is always safe."""
        name = _name(header)
        if name == "localhost" or name in self.hosts:
            return True
        try:
            ipaddress.ip_address(name or "")
        except ValueError:
            return False
        return True


def is_same_origin(origin: str, host: str, *, secure: bool) -> bool:
    """A proxy in front may have taken the TLS off, so https is ours either way."""
    schemes = ["https"] if secure else ["https", "http"]
    return origin.lower() in [f"{scheme}://{host.lower()}" for scheme in schemes]


def _name(host: str) -> str | None:
    match = _HOST.fullmatch(host.lower())
    return match and (match["address"] or match["name"].rstrip("."))
