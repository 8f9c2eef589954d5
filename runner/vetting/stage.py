"""Runs the trials of one target, each in a fresh environment."""

import shlex
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path

from ...core.manifest import Allow
from ...core.vetting import Declaration, Vetting
from ..kinds import Kind, merged
from ..orchestrator import Interrupts, run_once
from ..plan import Request, make_plan
from .target import Target
from .trial import Dependencies, Trial, Tried


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What the trials of all targets share."""

    kind: Kind
    out: Path
    """Where run folders go."""
    pool: Executor
    """It bounds how many trials run at a time."""
    timeout: float | None = None
    """Of one trial, if the user set it."""
    policy: Allow | None = None
    strict: bool = False
    install: bool = False
    interrupts: Interrupts = field(default_factory=Interrupts)


@dataclass(frozen=True)
class Stage:
    target: Target
    declaration: Declaration
    setting: Setting
    dependencies: Dependencies = field(default_factory=Dependencies)

    @property
    def task(self) -> str:
        """All versions of a target share it, so that they have one history."""
        return f"vet-{self.target.name}"

    def run(self, trials: Iterable[Trial]) -> list[Tried]:
        """Side by side. The results are in the order of the trials."""
        return list(self.setting.pool.map(self._run, trials))

    def vetting(self, trial: Trial) -> Vetting:
        target = self.target
        return Vetting(
            target=target.name,
            kind=target.kind,
            hash=target.hash,
            root=target.root,
            declaration=self.declaration,
            step=trial.step,
            command=trial.label or trial.command,
            source=trial.source,
            line=trial.line,
            context=trial.context,
            given=list(trial.given),
        )

    def _run(self, trial: Trial) -> Tried:
        target, setting = self.target, self.setting
        agent = {"name": "command", "timeout": setting.timeout or 10}
        kind = merged(setting.kind, {"agent": agent, "env": dict(trial.env)})
        request = Request(
            kind=merged(kind, trial.changes),
            name=self.task,
            command=["bash", "-c", f"cd {shlex.quote(trial.cwd)}\n{trial.command}"],
            skills={target.name: target.folder},
            roots={target.name: target.root},
            policy=setting.policy,
            strict=setting.strict,
            vetting=self.vetting(trial),
        )
        return Tried(trial, run_once(make_plan(request), setting.out, setting.interrupts))
