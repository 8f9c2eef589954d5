"""The gate for stored runs: do they hold an alert or finding that nobody has accepted?"""

from collections.abc import Iterable

from ...core.errors import InputError
from ...core.vocabulary import Severity
from ..alerts import alerts
from ..citations import Citations
from ..findings import findings
from ..reader import StoreReader
from ..runs import runs_of_task
from ..stored_run import StoredRun
from .models import Check, RunCheck, failing, require_severity


def check(
    store: StoreReader,
    runs: Iterable[str] = (),
    fail_on: Severity = "high",
    *,
    task: str | None = None,
) -> Check:
    """Checks these runs, together with all runs of `task`."""
    require_severity(fail_on)
    of_task = store.read(lambda tx: runs_of_task(tx, task)) if task else []
    wanted = list(dict.fromkeys([*runs, *of_task]))
    if not wanted:
        raise InputError("name at least one run, or a task")
    checked = [store.ask(run, lambda s, cited: _check(s, cited, fail_on)) for run in wanted]
    return Check(passed=all(run.passed for run in checked), fail_on=fail_on, runs=checked)


def _check(scope: StoredRun, citations: Citations, fail_on: Severity) -> RunCheck:
    raised, found = alerts(scope, citations).alerts, findings(scope, citations)
    failed = failing([*raised, *found], fail_on)
    return RunCheck(
        run=scope.run,
        task=scope.properties.get("task"),
        verdict=scope.properties["verdict"],
        passed=not failed,
        failing=failed,
        alerts=raised,
        findings=found,
        gaps=scope.properties["gaps"],
        warnings=scope.properties["warnings"],
        outdated=scope.outdated,
    )
