"""Reads a run's alerts back."""

from ..overlays.findings import identity
from ..overlays.scope import RunScope
from .answers import Alert, Alerts, moment
from .citations import Citations


def alerts(scope: RunScope, citations: Citations) -> Alerts:
    found = [
        Alert.model_validate(
            row["alert"]
            | {
                **identity(scope, row["alert"]["rule"], row["alert"]["object"]),
                "syscall": row["alert"].get("syscall"),
                "time": moment(row["alert"].get("time")),
                "process": row["process"] or {},
                "reached": row["reached"],
                "evidence": citations.all(scope.run, row["alert"]["evidence"]),
            }
        )
        for row in scope.call("alerts")
    ]
    return Alerts(run=scope.run, alerts=found)
