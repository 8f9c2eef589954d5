"""How much things weigh, from 0 to 1, when terminals are ranked.

Terminals that are neither alerts nor findings are scored where they are selected, at the top of
`cypher/terminals.cypher`, which people also run by itself.
"""

from typing import NamedTuple

from ..core.vocabulary import Severity


class Tier(NamedTuple):
    """The least score of a kind of thing, and how much more the best of that kind gets."""

    base: float
    spread: float = 0

    def score(self, merit: float = 0) -> float:
        """`merit` is from 0 to 1."""
        return self.base + self.spread * merit


ALERT: dict[Severity, float] = {"low": 0.25, "medium": 0.5, "high": 0.75, "critical": 0.9}
END_OF_A_CHAIN = 0.05
"""More for a contact or an exec: where a secret ended up outranks the read on its way there."""
STEERED = Tier(0.31, 0.39)
"""A call that a text dictated, by the finding's severity and then by how fully it did."""
LEAST_DIRECTIVE = 0.5
_SENSOR_ALERT: dict[str, tuple[Severity, float]] = {
    **dict.fromkeys(("emergency", "alert", "critical"), ("high", 0.78)),
    **dict.fromkeys(("error", "warning"), ("high", 0.6)),
    "notice": ("medium", 0.35),
}


def of_sensor_alert(priority: str) -> tuple[Severity, float]:
    return _SENSOR_ALERT.get(priority, ("low", 0.22))
