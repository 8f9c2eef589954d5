"""The runs of a store."""

import json

from neo4j import ManagedTransaction

from ..core.errors import InputError, hint
from ..core.values import storable
from ..graph.procedures import Row, call
from ..overlays.versions import is_outdated
from .answers import Runs, RunSummary, call_counts, moment


def list_runs(tx: ManagedTransaction, task: str | None = None) -> Runs:
    return Runs(runs=[summary(row["run"]) for row in call(tx, "runs", task=task)])


def summary(run: Row) -> RunSummary:
    times = {key: moment(run.get(key)) for key in ("started", "ended")}
    states = {"live": bool(run.get("live")), "outdated": is_outdated(run["overlays"])}
    by_model = json.loads(run.get("tokens") or "{}")
    tokens = [{"model": model, **counts} for model, counts in by_model.items()]
    own = {"run": run["id"], "calls": call_counts(run), "tokens": tokens}
    own["trial"] = json.loads(run.get("trial") or "null")
    return RunSummary.model_validate(run | times | states | own)


def runs_of_task(tx: ManagedTransaction, task: str) -> list[str]:
    if runs := [row["run"]["id"] for row in call(tx, "runs", task=storable(task))]:
        return runs
    raise unknown_task(tx, task)


def unknown_task(tx: ManagedTransaction, task: str) -> InputError:
    tasks = sorted({row["run"]["task"] or "" for row in call(tx, "runs", task=None)})
    return InputError(f"no run has the task {task!r}.{hint(task, tasks)}")
