"""A run's alerts."""

from collections.abc import Mapping

from ..graph.procedures import Row
from .answers import Alert, Alerts, moment
from .citations import Citations
from .findings import identity
from .stored_run import StoredRun


def alerts(scope: StoredRun, citations: Citations) -> Alerts:
    accepted = scope.annotations.acknowledged
    found = [alert_of(scope.run, row, citations, accepted) for row in scope.call("alerts")]
    return Alerts(run=scope.run, alerts=found, outdated=scope.outdated)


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
