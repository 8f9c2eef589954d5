"""One call of `spoor run`: plan, record, ingest, report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from rich.console import Console

from ...core.errors import EnvironmentFault, InputError, SpoorError
from ...core.home import home
from ...runner.agents import GivenServer
from ...runner.analysis import analyse
from ...runner.orchestrator import Recorded
from ...runner.plan import Plan, make_plan
from ...runner.report import Missing, RunReport, RunSummary, SetSummary, summarise
from ...runner.sets import RunSet, caught_signals, run_sets
from ..output import Answer, console, emit, progress
from ..saving import leave_report
from ..views import run as view
from .options import Options
from .servers import given_servers

if TYPE_CHECKING:
    from ...store.store import Store

Section = Callable[[Console], None]


@dataclass
class Outcome:
    report: RunReport = field(default_factory=RunReport)
    sections: dict[str, list[Section]] = field(default_factory=dict[str, list[Section]])
    """The diagnoses and comparisons to show, by the run after which each stands."""

    def summary(self, run: Recorded) -> RunSummary:
        return next(summary for summary in self.report.runs if summary.run == run.folder.name)


def carry_out(options: Options) -> None:
    outcome = Outcome()
    with given_servers(options.servers) as servers:
        sets = _record(_plans(options, servers, outcome.report), options)
    for run_set in sets:
        for number, run in enumerate(run_set.runs):
            outcome.report.runs.append(summarise(run, resumed=number < run_set.resumed))
        if run_set.error:
            outcome.report.missing.append(Missing(task=run_set.plan.name, error=str(run_set.error)))
    if not outcome.report.runs:
        errors = (run_set.error for run_set in sets if run_set.error)
        raise next(errors, EnvironmentFault("interrupted before any run was recorded"))
    if not options.no_ingest:
        _analyse_all(sets, outcome)
    emit(outcome.report, options.as_json, partial(_show, outcome, options))


def _plans(options: Options, servers: list[GivenServer], report: RunReport) -> list[Plan]:
    """In a batch, a task that is refused does not hold up the others."""
    kind = options.resolved_kind()
    plans: list[Plan] = []
    errors: list[SpoorError] = []
    with progress("Preparing") as update:
        for folder in options.task_folders():
            try:
                plans.append(make_plan(options.request(kind, folder, servers), update))
            except SpoorError as error:
                errors.append(error)
                report.missing.append(Missing(task=folder.name if folder else "", error=str(error)))
    if not plans:
        raise type(errors[0])("\n".join(dict.fromkeys(map(str, errors))))
    return plans


def _record(plans: list[Plan], options: Options) -> list[RunSet]:
    several = len(plans) * options.repeat > 1
    with caught_signals() as interrupts, progress("Running (Ctrl-C stops the agent)"):

        def on_run(run: Recorded) -> None:
            if several:
                console(stderr=True).print(view.headline(summarise(run)), soft_wrap=True)

        return run_sets(
            plans,
            options.out or home() / "recordings",
            repeat=options.repeat,
            jobs=options.jobs,
            resume=options.is_batch and not options.fresh,
            interrupts=interrupts,
            on_run=on_run,
        )


def _analyse_all(sets: list[RunSet], outcome: Outcome) -> None:
    """The recordings are safe in their folders, so a failure here is a note, not an error."""
    from ...store.store import Store

    try:
        with progress("Analysing"), Store.open() as store:
            for run_set in sets:
                _analyse_set(store, run_set, outcome)
    except SpoorError as error:
        for summary in outcome.report.runs:
            if summary.verdict is None:
                summary.notes.append(f"Not analysed: {error}. Try `spoor ingest` on the folder.")


def _analyse_set(store: "Store", run_set: RunSet, outcome: Outcome) -> None:
    from ..views import comparison, diagnosis

    # All are loaded first, since a diagnosis leans on the other runs of its task.
    loaded = [run for run in run_set.runs if _ingest(store, run, outcome.summary(run))]
    for run in loaded:
        summary = outcome.summary(run)
        found = store.diagnose(summary.run)
        summary.verdict = found.verdict
        outcome.sections[summary.run] = [_section(diagnosis.show, found)]
        if not summary.resumed:
            summary.analysis = [analyse(step, run.folder) for step in run_set.plan.kind.analysis]
        outcome.sections[summary.run].append(leave_report(store, summary.run, run.folder))
    scored = [run.folder.name for run in run_set.scored if run in loaded]
    if len(scored) > 1:
        compared = store.compare(scored)
        outcome.report.sets.append(
            SetSummary(
                task=run_set.plan.name,
                scored=scored,
                similarity=compared.similarity,
                outlier=compared.outlier,
            )
        )
        last = outcome.sections.setdefault(run_set.runs[-1].folder.name, [])
        last.append(_section(comparison.show, compared))


def _section(show: Callable[[Console, Answer], None], answer: Answer) -> Section:
    return lambda out: show(out, answer)


def _ingest(store: "Store", run: Recorded, summary: RunSummary) -> bool:
    try:
        store.ingest([run.folder])
    except InputError as error:
        summary.notes.append(f"Not analysed: {error}.")
        return False
    return True


def _show(outcome: Outcome, options: Options, out: Console, report: RunReport) -> None:
    for run in report.runs:
        view.show_run(out, run, with_output=bool(options.words))
        for section in outcome.sections.get(run.run, ()):
            out.print()
            section(out)
        out.print()
    view.show_missing(out, report)
    if options.no_ingest:
        out.print("Only recorded. `spoor ingest FOLDER` and `spoor report RUN` make a report.")
