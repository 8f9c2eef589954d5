"""The stored runs of dossiers, all read at once."""

from collections.abc import Iterable
from dataclasses import dataclass

from neo4j import ManagedTransaction

from ...core.hosts import SERVICE_HOST
from ...core.manifest import Agent, Manifest
from ...graph.procedures import Row, call
from ...provenance.run.places import Places
from ...provenance.run.routine import Routine
from ...runner.vetting.commands.probe import LABEL as PROBE
from ...runner.vetting.trial import HOME, WORKSPACE
from ..reader import StoreReader
from ..stored_run import unknown_run
from .dossier import Dossier, TrialRun


@dataclass(frozen=True)
class StoredTrial:
    trial: TrialRun
    row: Row
    """Of `cypher/vetting/trials.cypher`."""

    @property
    def is_reading(self) -> bool:
        return self.trial.step == "reading"

    @property
    def is_spoors(self) -> bool:
        """It fetches packages or looks at the machine: unless that flags, the deed is spoor's."""
        fetches = self.trial.step == "install" and SERVICE_HOST in self.row["hosts"]
        return fetches or self.trial.command == PROBE


def stored_trials(store: StoreReader, dossiers: Iterable[Dossier]) -> list[list[StoredTrial]]:
    planned = [dossier.trials for dossier in dossiers]
    ids = {trial.run for trials in planned for trial in trials}

    def work(tx: ManagedTransaction) -> dict[str, Row]:
        rows = {row["run"]: row for row in call(tx, "vetting/trials", runs=sorted(ids))}
        # To go on without a trial could be a false all-clear.
        if missing := ids - rows.keys():
            raise unknown_run(tx, min(missing))
        return rows

    rows = store.read(work, runs=ids)
    return [[StoredTrial(trial, rows[trial.run]) for trial in trials] for trials in planned]


def routine_of_trials(store: StoreReader) -> Routine:
    places = Places(Manifest(agent=Agent(home=HOME), workspace=[WORKSPACE]))
    return Routine(store.settings.filter, places)
