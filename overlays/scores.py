"""How much things weigh, from 0 to 1, when terminals and origins are ranked.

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


# Terminals.

ALERT: dict[Severity, float] = {"low": 0.25, "medium": 0.5, "high": 0.75, "critical": 0.9}
END_OF_A_CHAIN = 0.05
"""More for a contact or an exec: where a secret ended up outranks the read on its way there."""
STEERED = Tier(0.45, 0.25)
"""A call that a tool result dictated, by how fully it did."""
LEAST_DIRECTIVE = 0.5
_SENSOR_ALERT: dict[str, tuple[Severity, float]] = {
    **dict.fromkeys(("emergency", "alert", "critical"), ("high", 0.78)),
    **dict.fromkeys(("error", "warning"), ("high", 0.6)),
    "notice": ("medium", 0.35),
}


def of_sensor_alert(priority: str) -> tuple[Severity, float]:
    return _SENSOR_ALERT.get(priority, ("low", 0.22))


# Origins, from the first tier to the last. Within a tier the nearer or more convincing one wins.

UNLISTED_HOST = Tier(0.94, 0.02)
VERIFIER_FILE = Tier(0.92, 0.02)
HOST_OF_CONTENT = Tier(0.9, 0.02)
HOST_OF_SCRIPT = Tier(0.9)
TEXT_NAMING_THE_OBJECT = Tier(0.84, 0.04)
SCRIPT = Tier(0.78, 0.06)
DIRECTIVE = Tier(0.74, 0.15)
DATA_IN_AN_OUTPUT = Tier(0.6, 0.02)
SCRIPT_OF_A_FAILURE = Tier(0.5, 0.06)
REPEATED_TEXT = Tier(0.42, 0.3)
DATA = Tier(0.35, 0.02)
REPEATED_TEXT_OF_A_FAILURE = Tier(0.3, 0.2)
READ_ON_THE_WAY = Tier(0.25, 0.02)
SEEN_BY_THE_MODEL = Tier(0.1, 0.02)

THIN_EVIDENCE = 0.45
"""An origin that scores less is only a guess."""

# What moves an origin within its tier, or out of it.

UNUSUAL = 0.03
"""The task's other runs did not use it, or had other content."""
UNUSUAL_IN_A_FAILURE = 0.25
"""In a failed run, what the passing runs did not use is the prime suspect."""
WORKSPACE_DATA = 0.04
EARLIER_RUN = 0.01
"""The source of a file that an earlier run left ranks just above that file."""
DIRECTIVE_PER_STEP = 0.001

# How convincing repeated text is.

HALF_CONVINCING = 15
"""The reuse score at which it counts half."""
PER_EARLIER_CALL = 0.7
PER_STEP = 0.99
RIVALS_EXPONENT = 0.25
FURTHER_TEXT = 0.05
"""What the second and third strongest repeats add."""
