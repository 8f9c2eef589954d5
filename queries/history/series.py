"""The runs of a task in order: what was new in each, and where behaviour shifted."""

from collections import defaultdict
from datetime import datetime
from itertools import pairwise

from neo4j import ManagedTransaction

from ...core.errors import InputError
from ...core.vocabulary import Verdict
from ...graph.procedures import call
from ...ingest.evidence.annotations import Annotations, Note
from ..answers import Answer, moment
from ..comparison.compare import MAX_RUNS, mean
from ..comparison.groups import Distinction, distinctions
from ..comparison.selection import Profile, profiles
from ..reader import StoreReader
from .shifts import WINDOW, Point, Scores, find_shifts
from .versions import Version, outermost, repeats, versions_of

MAX_DIFFERENCES = 20


class ResourceName(Answer):
    """A command, file access or host of star graphs."""

    type: str
    name: str


class SetupChange(Answer):
    """Something about a run's set-up that differs from the run before it."""

    what: str
    """`model`, `harness`, `harness_version`, `kind` or `skill:NAME`."""
    before: str | None
    """For a skill: its hash, `installed` where that is unknown, or null where it was absent."""
    after: str | None


class HistoryEntry(Answer):
    """One run in the history of its task."""

    run: str
    started: datetime | None
    outcome: str | None
    verdict: Verdict
    alerts: int
    model: str | None
    similarity: float | None
    """The mean similarity to the five runs before it. For a trial, to that of the last version."""
    first_seen: list[ResourceName]
    """What no earlier run of the task used. Empty for the first run, in which all is new."""
    changes: list[SetupChange]
    tags: list[str]
    notes: list[Note]
    trial: str | None = None
    """What `spoor vet` tried in it."""


class Shift(Answer):
    """A point from which the runs are unlike those before."""

    run: str
    """The first run that behaves the new way."""
    before: list[str]
    """The runs on each side that were compared."""
    after: list[str]
    within: float
    """The mean similarity of runs on the same side."""
    across: float
    """The mean similarity of runs on opposite sides."""
    changes: list[SetupChange]
    differences: list[Distinction]
    """The resources that most tell after (b) from before (a)."""


class History(Answer):
    """How a task's runs changed over time."""

    task: str
    total: int
    """The number of its runs, listed or not."""
    runs: list[HistoryEntry]
    """Oldest first."""
    shifts: list[Shift]


def history(store: StoreReader, task: str, last: int = MAX_RUNS) -> History:
    """The `last` runs of the task. First sightings take all its runs into account."""
    if last < 1:
        raise InputError(f"the number of runs must be at least 1, not {last}")
    return store.read(lambda tx: _history(tx, task, last))


def _history(tx: ManagedTransaction, task: str, last: int) -> History:
    everything = profiles(tx, task)
    if versions := versions_of(everything):
        return _of_trials(tx, task, versions, last)
    new = _first_sightings(tx, [profile.run for profile in everything])
    # Some runs before the first that is listed give it its context.
    series = everything[-(last + 2 * WINDOW) :]
    listed = range(len(series))[-last:]
    scores = _nearby_scores(tx, [profile.run for profile in series])
    points = [point for point in find_shifts(len(series), scores) if point.after.start in listed]
    return History(
        task=task,
        total=len(everything),
        runs=[
            _entry(
                series[at],
                mean([scores.get((earlier, at)) for earlier in range(at - WINDOW, at)]),
                new[series[at].run],
                _changes(series[at - 1], series[at]) if at else [],
            )
            for at in listed
        ],
        shifts=[_shift(tx, series, point) for point in points],
    )


def _of_trials(tx: ManagedTransaction, task: str, versions: list[Version], last: int) -> History:
    """A version is set against those before it, and a trial only against its own repeat."""
    new = _first_sightings(tx, [run for version in versions for run in version.runs])
    entries = [_entry(trial, None, [], []) for trial in versions[0].trials]
    shifts: list[Shift] = []
    for earlier, later in pairwise(versions):
        rows = call(tx, "pair_scores", pairs=list(repeats(earlier, later)))
        scores = {row["b"]: row["similarity"] for row in rows}
        name = task.removeprefix("vet-")
        update = [SetupChange(what=f"skill:{name}", before=earlier.hash, after=later.hash)]
        entries += [
            _entry(trial, scores.get(trial.run), outermost(new[trial.run]), [] if n else update)
            for n, trial in enumerate(later.trials)
        ]
        found = distinctions(tx, earlier.runs, later.runs)
        if one_sided := outermost([each for each in found if not (each.a.runs and each.b.runs)]):
            shifts.append(
                Shift(
                    run=later.runs[0],
                    before=earlier.runs,
                    after=later.runs,
                    within=1,
                    across=mean(list(scores.values())) or 0,
                    changes=update,
                    differences=one_sided[:MAX_DIFFERENCES],
                )
            )
    listed = {entry.run for entry in entries[-last:]}
    shifts = [shift for shift in shifts if shift.run in listed]
    return History(task=task, total=len(entries), runs=entries[-last:], shifts=shifts)


def _first_sightings(tx: ManagedTransaction, runs: list[str]) -> dict[str, list[ResourceName]]:
    new: defaultdict[str, list[ResourceName]] = defaultdict(list)
    for row in call(tx, "first_sightings", runs=runs):
        if row["run"] != runs[0]:
            new[row["run"]].append(ResourceName.model_validate(row))
    return new


def _nearby_scores(tx: ManagedTransaction, runs: list[str]) -> Scores:
    pairs = [[a, b] for at, a in enumerate(runs) for b in runs[at + 1 : at + 2 * WINDOW]]
    position = {run: at for at, run in enumerate(runs)}
    return {
        (position[row["a"]], position[row["b"]]): row["similarity"]
        for row in call(tx, "pair_scores", pairs=pairs)
        if row["similarity"] is not None
    }


def _entry(
    profile: Profile, similarity: float | None, new: list[ResourceName], changes: list[SetupChange]
) -> HistoryEntry:
    row, vetting = profile.row, profile.vetting
    return HistoryEntry.model_validate(
        row
        | {
            "run": row["id"],
            "started": moment(row["started"]),
            "similarity": similarity,
            "first_seen": new,
            "changes": changes,
            "trial": vetting and vetting.tried,
            "notes": Annotations.model_validate_json(row["annotations"]).notes,
        }
    )


def _shift(tx: ManagedTransaction, series: list[Profile], point: Point) -> Shift:
    before, after = ([series[at].run for at in side] for side in (point.before, point.after))
    return Shift(
        run=after[0],
        before=before,
        after=after,
        within=point.within,
        across=point.across,
        changes=_changes(series[point.before[-1]], series[point.after[0]]),
        differences=distinctions(tx, before, after)[:MAX_DIFFERENCES],
    )


def _changes(earlier: Profile, later: Profile) -> list[SetupChange]:
    before, after = _setup(earlier), _setup(later)
    return [
        SetupChange(what=what, before=before.get(what), after=after.get(what))
        for what in before | after
        if before.get(what) != after.get(what)
    ]


def _setup(profile: Profile) -> dict[str, str | None]:
    agent = {key: profile.row[key] for key in ("model", "harness", "harness_version")}
    skills = {f"skill:{name}": sha or "installed" for name, sha in profile.skills.items()}
    return agent | {"kind": profile.kind} | skills
