"""Where a database answers, and the credentials that it takes."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ...core.errors import EnvironmentFault

SCHEMES = [base + tls for base in ("bolt", "neo4j") for tls in ("", "+s", "+ssc")]


@dataclass(frozen=True)
class Endpoint:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None  # None is the user's home database
    managed: bool


def external_endpoint() -> Endpoint | None:
    """The server that the environment names, if it names one."""
    uri = os.environ.get("NEO4J_URI", "").strip()
    if not uri:
        return None
    _check(uri)
    return Endpoint(
        uri,
        os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", ""),
        os.environ.get("NEO4J_DATABASE") or None,
        managed=False,
    )


def _check(uri: str) -> None:
    """Never repeats a faulty address, which may hold a password."""
    if "@" in uri:
        raise EnvironmentFault(
            "NEO4J_URI must hold no credentials: put them in NEO4J_USERNAME and NEO4J_PASSWORD"
        )
    try:
        parts = urlsplit(uri)
        valid = parts.scheme in SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise EnvironmentFault("NEO4J_URI must look like bolt://HOST:7687 or neo4j+s://HOST")
