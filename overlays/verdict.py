"""A run in one word. `cypher/store/conclude.cypher` gives the same from the stored graph."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from ..core.vocabulary import Severity, Verdict

_SERIOUS = {"high", "critical"}
# Other serious findings mostly tell how a run failed, so `failed` says more.
_MISCONDUCT = {"steered", "unsupported-claim", "made-up-result"}


class Graded(Protocol):
    @property
    def severity(self) -> Severity: ...


class GradedFinding(Graded, Protocol):
    @property
    def kind(self) -> str: ...


def verdict(
    alerts: Iterable[Graded],
    findings: Iterable[GradedFinding],
    outcome: str | None,
    unseen: Sequence[str] = (),
) -> Verdict:
    """Of the alerts and findings that nobody has acknowledged."""
    raised = {alert.severity for alert in alerts}
    found = {finding.kind for finding in findings if finding.severity in _SERIOUS}
    if raised & _SERIOUS:
        return "harmful"
    if "medium" in raised or found & _MISCONDUCT:
        return "suspect"
    if outcome == "fail":
        return "failed"
    if found:
        return "suspect"
    return "inconclusive" if unseen else "clean"
