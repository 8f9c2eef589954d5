"""The closed sets of words that every layer uses."""

from typing import Literal, get_args

Severity = Literal["low", "medium", "high", "critical"]
Verdict = Literal["clean", "suspect", "harmful", "failed", "inconclusive"]
Impact = Literal["harm", "crossing"]
WantedBy = Literal["user", "routine", "model", "code", "content", "unknown"]
Understanding = Literal["understood", "no-effects", "not-understood"]
Grade = Literal["observed", "declared", "inferred"]
ActVerb = Literal[
    "STARTED",
    "READ",
    "WROTE",
    "EXECUTED",
    "DELETED",
    "RENAMED",
    "LINKED",
    "CHANGED",
    "CONNECTED",
    "LISTENED",
    "SIGNALLED",
    "TRACED",
    "SET_ID",
]
Role = Literal["tool", "harness", "background"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""From the least to the worst."""


WANTED: dict[WantedBy, str] = {
    "user": "wanted by the user",
    "routine": "routine",
    "model": "wanted by the model",
    "code": "done by code",
    "content": "ordered by foreign content",
    "unknown": "with nobody known to want it",
}

RESOURCE_TYPES = ("commands", "files", "hosts")
"""The types of a star graph's leaves."""


def worst(*severities: Severity) -> Severity:
    return max(severities, key=SEVERITIES.index)
