"""Puts the answer of `spoor vet` together, from dossiers and their stored runs."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from ...core.values import storable
from ...core.vetting import Declaration, task_of
from ...core.vocabulary import Verdict
from ...provenance.run.routine import Routine
from ...runner.vetting.trial import Untried
from ..answers import Diagnosis
from ..diagnosis.diagnose import diagnose
from ..reader import StoreReader
from .added import Version, added, earlier_of
from .conduct import conduct, uses_of
from .dossier import Dossier, TrialRun
from .models import TriedItem, UntriedItem, Vet, VettedTarget
from .places import locate, origin_of
from .raised import MAX_ALERTS, Raised, alert_of, raised_by
from .trials import StoredTrial, routine_of_trials, stored_trials
from .words import summary

_NUMBERS = re.compile(r"\d+")


def answer(
    store: StoreReader,
    dossiers: Sequence[Dossier],
    earlier: Sequence[Dossier] = (),
    refused: Sequence[str] = (),
) -> Vet:
    """`earlier` are the dossiers of the version to compare with. They decide nothing."""
    routine, both = routine_of_trials(store), [*dossiers, *earlier]
    versions = [
        _version(store if number < len(dossiers) else None, dossier, trials, routine)
        for number, (dossier, trials) in enumerate(
            zip(both, stored_trials(store, both), strict=True)
        )
    ]
    new, old = versions[: len(dossiers)], versions[len(dossiers) :]
    for each in new if old else ():
        each.target.added = added(each, earlier_of(each, old, alone=len(new) == 1))
    targets = [each.target for each in new]
    return Vet(
        passed=not refused and all(target.verdict == "clean" for target in targets),
        refused=list(map(storable, refused)),
        targets=targets,
    )


def _version(
    store: StoreReader | None, dossier: Dossier, trials: list[StoredTrial], routine: Routine
) -> Version:
    """Without a store, it is not diagnosed."""
    raised, diagnosis = raised_by(dossier, trials, routine)[:MAX_ALERTS], None
    verdict = _verdict(dossier, raised)
    decisive = [each for each in raised if each.verdict]
    if store and decisive:
        diagnosis = _diagnosis(store, decisive[0])
        raised = _traced(dossier, raised, diagnosis)
    alerts = [alert_of(dossier, each) for each in raised]
    first = alerts[0] if decisive else None
    uses = uses_of(dossier, trials, {each.object for each in decisive}, routine)
    untried = [_untried(dossier, each) for each in dossier.untried]
    target = VettedTarget(
        **vars(conduct(uses)),
        path=dossier.path,
        name=dossier.name,
        kind=dossier.kind,
        verdict=verdict,
        summary="",
        origin=first and _as_shown(dossier, first.file or dossier.entry),
        package=first and first.package,
        run=first.run if first else _busiest(trials),
        hash=dossier.hash,
        task=task_of(dossier.name),
        reused=dossier.reused,
        folder=dossier.shown,
        entry=dossier.entry,
        root=dossier.root,
        alerts=alerts,
        diagnosis=diagnosis,
        declares=_declared(dossier.declaration),
        tools=dossier.tools,
        tried=[_tried(each.trial) for each in trials if not each.is_reading],
        untried=sorted(untried, key=lambda each: not each.own_code),
        gaps=_gaps(trials),
    )
    target.summary = summary(target)
    return Version(dossier, target, uses)


def _verdict(dossier: Dossier, raised: list[Raised]) -> Verdict:
    if raised and raised[0].verdict:
        return raised[0].verdict
    return "inconclusive" if any(each.own_code for each in dossier.untried) else "clean"


def _diagnosis(store: StoreReader, decisive: Raised) -> Diagnosis:
    run, object = decisive.of.trial.run, decisive.row["object"]
    found = diagnose(store, run)
    # Its first terminal may have been acknowledged in another trial.
    if object in (each.name for each in found.terminals[1:]):
        return diagnose(store, run, object)
    return found


def _traced(dossier: Dossier, raised: list[Raised], diagnosis: Diagnosis) -> list[Raised]:
    """The diagnosis knows the origin of the first better than its alert does, such as a module."""
    first = raised[0]
    if first.of.is_reading or not (origin := origin_of(dossier, diagnosis)):
        return raised

    def shares_origin(each: Raised) -> bool:
        alike = each.of is first.of and each.source == first.source
        return alike and not locate(dossier, each.source, each.of.trial, each.row["object"])[0]

    return [replace(e, source=origin) if e is first or shares_origin(e) else e for e in raised]


def _as_shown(dossier: Dossier, file: str) -> str:
    """A server that a package manager fetches may have no file but its settings."""
    return posixpath.join(dossier.shown, file) if file else dossier.path


def _declared(declaration: Declaration) -> Declaration:
    stated = [claim for claim in declaration.variables if claim.declared]
    return declaration.model_copy(update={"variables": stated})


def _busiest(trials: list[StoredTrial]) -> str | None:
    def deeds(each: StoredTrial) -> tuple[bool, int]:
        return not (each.is_reading or each.is_spoors), sum(
            len(each.row[k]) for k in ("files", "programs", "hosts")
        )

    return max(trials, key=deeds).trial.run if trials else None


def _tried(trial: TrialRun) -> TriedItem:
    ended = f"stopped: {trial.stopped}" if trial.stopped else f"exit {trial.exit_code}"
    return TriedItem(
        what=trial.command,
        step=trial.step,
        file=trial.source or None,
        line=trial.line,
        run=trial.run,
        exit_code=trial.exit_code,
        stopped=trial.stopped,
        ended=ended if trial.stopped or trial.exit_code is not None else "stopped",
    )


def _untried(dossier: Dossier, untried: Untried) -> UntriedItem:
    before, named, after = (untried.fix or "").partition("{target}")
    words = dossier.arguments or [dossier.path]
    if "--" in words:
        before, after = f"{before.rstrip()}{after} ", ""
    fix = f"{before}{shlex.join(words)}{after}" if named else untried.fix
    return UntriedItem(**vars(replace(untried, fix=fix)))


def _gaps(trials: list[StoredTrial]) -> list[str]:
    """What kept a trial from running to its end is told as untried, if it matters."""
    gaps: dict[str, str] = {}
    for row in (each.row for each in trials if not each.is_reading):
        for gap in row["gaps"]:
            if gap not in (row["unseen"] or ()):
                gaps.setdefault(_NUMBERS.sub("", gap), gap)
    return list(gaps.values())
