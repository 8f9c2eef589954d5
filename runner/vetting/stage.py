"""Runs the trials of one target, each in a fresh environment."""

import posixpath
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ...core.errors import SpoorError
from ...core.manifest import Allow
from ...core.vetting import Declaration, Vetting
from ..agents import GivenServer
from ..images import prepare_image
from ..images.recipe import PATH
from ..kinds import Kind, merged
from ..kinds.model import AgentSettings
from ..network import Decoy, make_decoys
from ..orchestrator import Interrupts, Recorded
from ..plan import Plan, Request, make_plan
from ..sets import run_sets
from . import limits, project, shims, variables
from .target import Target
from .trial import HOME, WORKSPACE, Dependencies, Trial, Tried
from .words import words_of

LONGEST_COMMAND = 30_000
"""In characters. The kernel takes 128 KiB in one argument, so a longer one goes into a file."""
COMMAND_FILE = f"{shims.FOLDER}/command.sh"
LONGEST_NAME = 255


class Cancelled(SpoorError):
    """Trials are missing, so nothing can be said of the target."""

    def __init__(self) -> None:
        super().__init__("interrupted before all was tried")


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

    def run(self, trials: Iterable[Trial]) -> list[Tried]:
        """Side by side. The results are in the order of the trials.

        Raises Cancelled, or the fault that kept a trial from starting each time it was tried.
        """
        return list(self.setting.pool.map(self._run, trials))

    def run_agent(
        self, settings: AgentSettings, prompt: str, server: GivenServer | None = None
    ) -> Tried:
        """A harness in the same project. It keeps its timers, and the limits of any other run."""
        trial = Trial(step="agent", command="", label=prompt, source=self.target.entry)
        kind = self._kind.model_copy(update={"agent": settings, "limits": self.setting.kind.limits})
        kind = merged(kind, {"env": self._variables(trial)})
        request = replace(
            self._request(trial, kind), prompt=prompt, servers=[server] if server else []
        )
        plan = make_plan(request)
        place = f"{plan.launch.skills_dir}/{self.target.name}"
        if self.target.kind == "skill" and place != self.target.root:
            links = {**request.links, place: self.target.root}
            plan = replace(plan, request=replace(plan.request, links=links))
        return Tried(trial, self.setting.pool.submit(self._record, plan).result())

    def vetting(self, trial: Trial) -> Vetting:
        target = self.target
        made_up = variables.made_up(self.declaration)
        unset = (name for name in made_up if name not in trial.env and name not in self._kind.env)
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
            words=self._words,
            given=list(dict.fromkeys([*trial.given, *(made_up[name] for name in unset)])),
        )

    @cached_property
    def _words(self) -> dict[str, str]:
        return words_of(self.target)

    @cached_property
    def _kind(self) -> Kind:
        around = self.target.enclosure or self.target
        kind = limits.trial_kind(self.setting.kind, around.folder)
        mounts = [mount.model_dump() for mount in self.dependencies.mounts]
        kind = merged(merged(kind, {"mounts": mounts}), self.dependencies.changes)
        return kind.model_copy(update={"agent": AgentSettings(name="command")})

    def _run(self, trial: Trial) -> Tried:
        slowness = limits.slowness(self._kind)
        timeout = self.setting.timeout or limits.TIMEOUT
        kind = merged(merged(self._kind, {"agent": {"timeout": timeout}}), trial.changes)
        timeout = kind.agent.timeout * (1 if self.setting.timeout else slowness)
        env = self._variables(trial) | shims.wrapping(variables.as_word(trial.cwd), slowness)
        files, mounts = dict(shims.FILES), list[dict[str, object]]()
        # Time-outs towards a real host, such as a package index, must keep their length.
        if "network" not in trial.changes:
            env |= shims.hurrying(env)
            if prepare_image(kind).on_host:
                mounts = shims.sleep_mounts()
            else:
                files[shims.SLEEP] = files[f"{shims.FOLDER}/sleep"]
        command = variables.as_word(trial.command)
        if len(command) > LONGEST_COMMAND:
            files[COMMAND_FILE], command = command.encode(), f". {COMMAND_FILE}"
        kind = merged(kind, {"agent": {"timeout": timeout}, "env": env, "mounts": mounts})
        request = self._request(trial, kind)
        argv = ["/bin/bash", "-c", f" {command}" if command.startswith(("-", "+")) else command]
        request = replace(request, command=argv, files={**request.files, **files})
        return Tried(trial, self._record(make_plan(request)))

    def _variables(self, trial: Trial) -> dict[str, str]:
        env = variables.made_up(self.declaration) | variables.harness_variables(self.target)
        env |= {"PATH": PATH, **self._kind.env, **self.dependencies.env}
        env["PATH"] = ":".join([*self.dependencies.path, env["PATH"], shims.STAND_INS])
        return env | variables.settable(trial.env)

    def _request(self, trial: Trial, kind: Kind) -> Request:
        target, alone = self.target, trial.step != "agent"
        decoys = project.decoys(logins=alone)
        return Request(
            kind=kind,
            name=target.task,
            skills={target.name: target.folder},
            roots={target.name: target.root},
            trees={target.enclosure.root: target.enclosure.folder} if target.enclosure else {},
            files=_files(trial.files, [*decoys, *make_decoys(HOME)]),
            links=shims.LINKS,
            decoys=[*decoys, *variables.secret_variables(self.declaration, keys=alone)],
            stdin=trial.stdin,
            talk=trial.talk,
            export=trial.export,
            policy=self.setting.policy,
            strict=self.setting.strict,
            vetting=self.vetting(trial),
        )

    def _record(self, plan: Plan) -> Recorded:
        interrupts = self.setting.interrupts
        (attempts,) = run_sets([plan], self.setting.out, interrupts=interrupts)
        if interrupts.cancel.is_set():
            raise Cancelled
        if attempts.error:
            raise attempts.error
        return attempts.runs[-1]


def _files(further: Mapping[str, bytes], decoys: Iterable[Decoy]) -> dict[str, bytes]:
    """The project's, and `further` ones unless the target has chosen a name that none can have."""
    files = project.files()
    taken = [*files, *(decoy.path for decoy in decoys)]
    for given, content in further.items():
        path = posixpath.normpath(variables.as_word(given))
        writable = path.startswith((f"{WORKSPACE}/", f"{HOME}/", "/tmp/", "/var/tmp/", "/opt/"))
        fits = len(path) < 1000 and all(len(n.encode()) <= LONGEST_NAME for n in path.split("/"))
        clash = any(path.startswith(f"{p}/") or p.startswith(f"{path}/") for p in taken)
        if writable and fits and not clash:
            files[path] = content
            taken.append(path)
    return files
