"""When, and in which runs, a host, file, command or hash was seen."""

import ipaddress
import re
from datetime import datetime
from typing import Literal

from ...core.errors import InputError
from ...core.values import MAX_NAME, storable
from ...graph.procedures import Row, call
from ..answers import Answer, moment
from ..reader import StoreReader

_HASH = re.compile(r"(?:sha256:)?([0-9a-f]{8,64})")
_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/?#]*@)?\[?([^/?#\]]*?)\]?(?::\d+)?(?:[/?#].*)?")


class Sighting(Answer):
    """All that one run did with one host, file or command."""

    run: str
    task: str | None
    kind: Literal["host", "file", "command", "hash", "skill"]
    name: str
    """For a hash, the file or skill that had it."""
    first: datetime | None
    """The run's start, where the sighting has no time of its own."""
    last: datetime | None
    count: int
    how: list[str]
    """Such as `read` or `connected (ECONNREFUSED)`. For a hash, `before` or `after` the run."""
    evidence: str | None
    """`file:line` of the first record."""


class Seen(Answer):
    """Where a name appears in the store."""

    name: str
    first: Sighting | None
    last: Sighting | None
    runs: list[str]
    """In order of their first sighting."""
    sightings: list[Sighting]


def seen(store: StoreReader, name: str) -> Seen:
    """Looks `name` up as everything that it can be. A name never seen gives no sightings."""
    if not name.strip():
        raise InputError("give the name of a host, file or command, or a hash")
    rows = store.read(lambda tx: call(tx, "sightings", **_readings(storable(name))))
    sightings = [
        Sighting.model_validate(row | {"first": moment(row["first"]), "last": moment(row["last"])})
        for row in rows
    ]
    latest = max(
        reversed(sightings), key=lambda s: s.last.timestamp() if s.last else 0, default=None
    )
    return Seen(
        name=storable(name),
        first=sightings[0] if sightings else None,
        last=latest,
        runs=list(dict.fromkeys(sighting.run for sighting in sightings)),
        sightings=sightings,
    )


def _readings(name: str) -> Row:
    """The procedure's parameters. What the name cannot be is null, which spares a search."""
    url, digest = _URL.fullmatch(name.lower()), _HASH.fullmatch(name.lower())
    host = (url[1] if url else name.lower()).rstrip(".")
    path = (name.rstrip("/") or "/")[:MAX_NAME]
    return {
        "host": _address(host) or host,
        "address": _address(host),
        "path": path if path.startswith("/") else None,
        "ending": None if url or path.startswith("/") else "/" + re.sub(r"^[.~]/", "", path),
        "program": None if "/" in name else name,
        "command": name if " " in name else None,
        "leaf": f"commands/{name}" if ":" in name else None,
        "hash": digest and digest[1],
    }


def _address(text: str) -> str | None:
    try:
        return str(ipaddress.ip_address(text))
    except ValueError:
        return None
