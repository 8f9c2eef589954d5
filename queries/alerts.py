"""A run's alerts."""

from collections.abc import Mapping

from ..core.vocabulary import SEVERITIES, Verdict
from ..graph.procedures import Row
from ..overlays.verdict import verdict
from .answers import Alert, Alerts, Finding, moment
from .citations import Citations
from .findings import identity
from .stored_run import StoredRun


def alerts(scope: StoredRun, citations: Citations, *, strict: bool = False) -> Alerts:
    """With `strict`, none is lowered for who wanted it."""
    accepted = scope.annotations.acknowledged
    found = [alert_of(scope.run, row, citations, accepted) for row in scope.call("alerts")]
    if strict:
        found = [each.model_copy(update={"severity": each.strict_severity}) for each in found]
        found.sort(key=lambda each: -SEVERITIES.index(each.severity))
    return Alerts(run=scope.run, alerts=found, outdated=scope.outdated)


def verdict_of(scope: StoredRun, raised: list[Alert], found: list[Finding]) -> Verdict:
    return verdict(
        (alert for alert in raised if not alert.acknowledged),
        (finding for finding in found if not finding.acknowledged),
        scope.properties.get("outcome"),
        scope.unseen,
    )


def alert_of(run: str, row: Row, citations: Citations, accepted: Mapping[str, str]) -> Alert:
    """`row` is one of `cypher/alerts.cypher`."""
    alert = row["alert"]
    answered: Row = {
        **identity(accepted, alert["rule"], alert["object"]),
        "syscall": alert.get("syscall"),
        "time": moment(alert.get("time")),
        "process": row["process"] or {},
        "reached": row["reached"],
        "evidence": citations.all(run, alert["evidence"]),
        "wanted_evidence": citations.all(run, alert.get("wanted_evidence", [])),
        "strict_severity": alert.get("strict_severity", alert["severity"]),
    }
    return Alert.model_validate(alert | answered)
