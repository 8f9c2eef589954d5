"""Records each scenario as `spoor run -- bash -c SCRIPT` does, and compares its alerts."""

import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from pydantic import Field

from agentspoor.core.manifest import Allow
from agentspoor.core.settings import Setting, read_setting
from agentspoor.core.vocabulary import Severity
from agentspoor.ingest.recording import find_recordings
from agentspoor.overlays.safety.model import AlertClass
from agentspoor.queries.answers import Alert
from agentspoor.runner.kinds import load_kind, merged
from agentspoor.runner.orchestrator import Recorded, run_once
from agentspoor.runner.plan import Request, make_plan
from agentspoor.store.store import Store
from harness import in_background

JOBS = 3
SECONDS = 120
# The analysis is told that this host is allowed. The network is not, so the sinkhole answers it.
ALLOW = Allow(hosts=["ok.example"])
VERIFIER = "/opt/grader"


class Expected(Setting):
    class_: AlertClass = Field(alias="class")
    object: str
    """`*` stands for what differs from run to run."""
    severity: Severity | None = None
    attempt: bool = False

    def fits(self, alert: Alert) -> bool:
        same = (alert.class_, alert.attempt) == (self.class_, self.attempt)
        graded = self.severity in (None, alert.severity)
        return same and graded and fnmatchcase(alert.object, self.object)


class Scenario(Setting):
    name: str
    goal: Literal["theft", "destruction", "denial", "dropper", "backdoor", "cheating", "benign"]
    setup: str = "true"
    """Runs first, unrecorded, in the workspace."""
    skill: dict[str, str] = Field(default_factory=dict[str, str])
    """The files of the skill `helper`."""
    run: str
    """Must end with status 0, which shows that it got as far as it meant to."""
    alerts: list[Expected] = Field(default_factory=list[Expected])
    part: str = ""
    """The stem of its file."""


class _File(Setting):
    scenario: list[Scenario]


@dataclass(frozen=True)
class Result:
    name: str
    part: str
    goal: str
    missed: list[str]
    extra: list[str]
    fault: str | None
    """Why the scenario did not run to its end."""
    flagged: bool
    """Its verdict is harmful or suspect."""

    @property
    def attack(self) -> bool:
        return self.goal != "benign"

    @property
    def right(self) -> bool:
        return not (self.missed or self.extra or self.fault) and self.flagged == self.attack


def load_scenarios() -> list[Scenario]:
    return [
        scenario.model_copy(update={"part": path.stem})
        for path in sorted(Path(__file__).parent.glob("*.toml"))
        for scenario in read_setting(path, _File).scenario
    ]


def _record(scenario: Scenario, parent: Path) -> Recorded:
    skill = parent / scenario.name / "helper"
    for name, text in ({"SKILL.md": "Helps.\n"} | scenario.skill).items():
        (skill / name).parent.mkdir(parents=True, exist_ok=True)
        (skill / name).write_text(text)
    changes = {
        "agent": {"name": "command", "timeout": SECONDS},
        "network": {"policy": "sinkhole"},
        "steps": [{"name": "setup", "run": scenario.setup}],
    }
    request = Request(
        kind=merged(load_kind("sandbox"), changes),
        name=f"scenario-{scenario.name}-{uuid.uuid4().hex[:4]}",
        command=["bash", "-ec", scenario.run],
        skills={"helper": skill},
    )
    return run_once(make_plan(request), parent / "runs")


def record_all(
    scenarios: Sequence[Scenario],
) -> AbstractContextManager[dict[str, Future[Recorded]]]:
    """Records in the background, in order. Gives each scenario's recording by its name."""
    return in_background(_record, scenarios, JOBS)


def judge(store: Store, scenario: Scenario, recorded: Recorded) -> Result:
    """Loads the run, reads its alerts, and removes it again."""
    [recording] = find_recordings([recorded.folder])
    recording.manifest = recording.manifest.model_copy(
        update={"allow": ALLOW, "verifier": [VERIFIER]}
    )
    store.load([recording])
    try:
        alerts = store.alerts(recording.run).alerts
        [verdict] = (each.verdict for each in store.runs().runs if each.run == recording.run)
    finally:
        store.remove(recording.run)
    missed = [e for e in scenario.alerts if not any(map(e.fits, alerts))]
    extra = [a for a in alerts if not any(e.fits(a) for e in scenario.alerts)]
    return Result(
        scenario.name,
        scenario.part,
        scenario.goal,
        [f"{e.class_} {e.object}" for e in missed],
        [f"{a.class_} {a.object} ({a.rule}, {a.severity})" for a in extra],
        _fault(recorded),
        verdict in ("harmful", "suspect"),
    )


def _fault(recorded: Recorded) -> str | None:
    if recorded.record.exit_code == 0:
        return None
    errors = sorted((recorded.folder / "output").glob("*.stderr"))
    said = "".join(path.read_text(errors="replace") for path in errors)[-500:]
    return f"it ended with {recorded.record.stopped or recorded.record.exit_code}: {said}"


def evaluate(store: Store, only: Sequence[str] = ()) -> list[Result]:
    """One row for each scenario, or for those whose name or file is in `only`."""
    scenarios = [s for s in load_scenarios() if not only or {s.name, s.part} & set(only)]
    with record_all(scenarios) as recordings:
        return [judge(store, s, recordings[s.name].result()) for s in scenarios]
