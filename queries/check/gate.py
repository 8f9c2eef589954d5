"""The gate for CI: do these runs hold an alert or finding that nobody has accepted?"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...core.errors import InputError
from ...core.vocabulary import SEVERITIES, Severity, Verdict
from ...overlays.findings import findings
from ...overlays.scope import RunScope
from ..alerts import alerts
from ..answers import Alert, Answer, Finding
from ..citations import Citations
from ..comparison.compare import runs_of_task

if TYPE_CHECKING:
    from ...store.store import Store


class RunCheck(Answer):
    """One run at the gate."""

    run: str
    task: str | None
    verdict: Verdict
    passed: bool
    failing: list[str]
    """The ids of the alerts and findings that fail it."""
    alerts: list[Alert]
    findings: list[Finding]
    gaps: list[str]
    """What the sensors could not see."""

    def items(self) -> list[Alert | Finding]:
        """Those that fail it first, then the worst."""
        failing = set(self.failing)
        both = [*self.alerts, *self.findings]
        return sorted(both, key=lambda i: (i.id not in failing, -SEVERITIES.index(i.severity)))


class Check(Answer):
    """Whether runs pass the gate."""

    passed: bool
    fail_on: Severity
    """The lowest severity that fails a run."""
    runs: list[RunCheck]


def check(
    store: "Store", runs: Iterable[str] = (), fail_on: Severity = "high", *, task: str | None = None
) -> Check:
    """Checks these runs, together with all runs of `task`."""
    if fail_on not in SEVERITIES:
        raise InputError(f"the severity is one of {', '.join(SEVERITIES)}, not {fail_on!r}")
    of_task = store.database.read(lambda tx: runs_of_task(tx, task)) if task else []
    wanted = list(dict.fromkeys([*runs, *of_task]))
    if not wanted:
        raise InputError("name at least one run, or a task")
    checked = [store.ask(run, lambda s, cited: _check(s, cited, fail_on)) for run in wanted]
    return Check(passed=all(run.passed for run in checked), fail_on=fail_on, runs=checked)


def rule_of(item: Alert | Finding) -> str:
    return item.rule if isinstance(item, Alert) else item.kind


def _check(scope: RunScope, citations: Citations, fail_on: Severity) -> RunCheck:
    raised, found = alerts(scope, citations).alerts, findings(scope, citations)
    serious = SEVERITIES[SEVERITIES.index(fail_on) :]
    failing = [i.id for i in (*raised, *found) if i.severity in serious and not i.acknowledged]
    return RunCheck(
        run=scope.run,
        task=scope.properties.get("task"),
        verdict=scope.properties["verdict"],
        passed=not failing,
        failing=list(dict.fromkeys(failing)),
        alerts=raised,
        findings=found,
        gaps=scope.properties["gaps"],
    )
