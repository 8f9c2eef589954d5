"""What the readers of a text give."""

from typing import NamedTuple

from ....core.vocabulary import SEVERITIES, Severity


class Found(NamedTuple):
    rule: str
    severity: Severity
    line: int
    reason: str
    word: str = ""
    """It tells the place in a long line."""


def raised(severity: Severity) -> Severity:
    """What was only read is never critical."""
    return SEVERITIES[min(SEVERITIES.index(severity) + 1, SEVERITIES.index("high"))]
