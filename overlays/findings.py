"""What an analyzer finds."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.vocabulary import Severity
from ..provenance.entities import Entity

MAX_EVIDENCE = 5
"""References that one alert or built-in finding cites."""

# The built-in kinds, besides those of `conformance`.
SIGNALS = ("steered", "sensor-alert")
DEPARTURES = ("first-divergence", "omission")
"""A diagnosis finds these, by comparing runs."""


def id_of(kind: str, object: str | None) -> str:
    """Of a finding, or with its rule of an alert. It outlasts a rebuild."""
    return hashlib.sha256(f"{kind}\0{object or ''}".encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Found:
    """A finding as an analyzer gives it."""

    kind: str
    severity: Severity
    reason: str
    object: str | None = None
    evidence: list[str] = field(default_factory=list[str])
    """`file:line` references, as nodes and edges hold them."""
    about: Sequence[str | Entity] = field(default_factory=list[str])
    """The nodes that it is about: those of a `Run`, or from a `RunScope` their element ids."""
    score: float | None = None
    """With a score, those nodes become a terminal of the diagnosis."""
