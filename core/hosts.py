"""Which hosts a list names, and which are this machine."""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from . import globs

SERVICE_HOST = "host.spoor.internal"
"""The name under which a run reaches the named services on the host's loopback."""

_WITH_PORT = re.compile(r"([^:]+):(\d{1,5})")
_ENCODED = re.compile(r"(?=[a-z]*\d)([a-z0-9]{20,}|[a-f0-9]{12,})|.{32,}")


class HostList:
    """Names or addresses in any case, in which `*` stands for anything. One may end in `:PORT`."""

    def __init__(self, patterns: Iterable[str]) -> None:
        patterns = list(patterns)
        self._whole = globs.names(patterns)
        self._by_port = [
            (globs.names([match[1]]), int(match[2]))
            for pattern in patterns
            if (match := _WITH_PORT.fullmatch(pattern))
        ]

    def has(self, host: str, port: int | None = None) -> bool:
        """An entry that names a port holds for that port alone."""
        return bool(self._whole.match(host)) or any(
            port == own and name.match(host) for name, own in self._by_port
        )

    def has_any_port_of(self, host: str) -> bool:
        return self.has(host) or any(name.match(host) for name, _ in self._by_port)


def spells_data(host: str) -> bool:
    """A label below its domain looks like encoded data."""
    return any(map(_ENCODED.fullmatch, host.split(".")[:-2]))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
