"""The execution manager: the life of a run inside a started environment."""

import os
import signal
from collections.abc import Sequence
from contextlib import nullcontext
from threading import Event

from ..core.manifest import McpServer
from ..core.outcomes import graded
from ..ingest.trials import last_lines
from .backend import ROOT, Environment, Exit, Spec
from .collection import Collector
from .kinds import Step, User
from .missing import lacked
from .network import Decoy
from .plan import Plan
from .provision import provision, variables
from .record import RunRecord, write_checkpoint
from .steps import CopyFailed, Steps
from .talk import telling
from .tasks import TESTS, VERIFIER_LOGS

# The manager's own steps, each of which may take `copy_timeout`.
OWN_STEPS = 12
FIND_PROGRAM = r"""
IFS=:
for folder in $2; do
    if [ -f "$folder/$1" ] && [ -x "$folder/$1" ]; then printf %s "$folder/$1"; break; fi
done
"""
LEFT_RUNNING = "A process still ran when the command ended, so what it would do is unknown."
STOPS = {
    "timeout": "The agent was stopped at its time limit.",
    "cancelled": "The run was interrupted.",
    "memory": "The agent was stopped at its limit on memory.",
    "processes": "The agent was stopped at its limit on processes.",
    "log": "The agent was stopped because the syscall log was full.",
}


def time_allowed(plan: Plan) -> float:
    """The sum of the timeouts of all steps."""
    kind = plan.kind
    hooks = sum(step.timeout for step in kind.steps)
    return hooks + kind.agent.timeout + kind.verifier.timeout + OWN_STEPS * kind.copy_timeout


class Manager:
    """Writes into `record` as it goes, so that whatever ends the run finds it up to date."""

    def __init__(
        self, environment: Environment, spec: Spec, plan: Plan, record: RunRecord, cancel: Event
    ) -> None:
        self._spec = spec
        self._plan = plan
        self._kind = plan.kind
        self._task = plan.request.task
        self._record = record
        self._cancel = cancel
        self._steps = Steps(environment, spec, record)
        self._collector = Collector(self._steps, spec, plan, record)

    def run(self, decoys: Sequence[Decoy]) -> None:
        provision(self._steps, self._plan, self._spec.network, decoys)
        prepared = self._prepare()
        if prepared:
            before = self._collector.before()
            self._run_agent()
            self._export_transcript()
            self._collector.after(before)
        self._post_run("finish")
        if prepared:
            self._verify()
        self._post_run("collect")
        self._collector.further_files()

    def _prepare(self) -> bool:
        for step in (step for step in self._kind.steps if step.when == "prepare"):
            ended = self._hook(step, self._cancel)
            if ended.code != 0:
                why = ended.stopped if ended.stopped in ("timeout", "cancelled") else "preparation"
                cause = f"The agent never ran: {_failure(step.name, ended)}."
                self._record.cut_short(why, cause)
                self._record.notes.append(cause)
                return False
        return True

    def _post_run(self, when: str) -> None:
        for step in (step for step in self._kind.steps if step.when == when):
            if (ended := self._hook(step)).code != 0:
                self._record.notes.append(f"After the agent, {_failure(step.name, ended)}.")

    def _hook(self, step: Step, cancel: Event | None = None) -> Exit:
        user = ROOT if step.root else self._kind.user
        return self._steps.run(
            f"step-{step.name}",
            ["/bin/sh", "-c", step.run],
            user=user,
            env=self._variables(user),
            timeout=step.timeout,
            cancel=cancel,
        )

    def _run_agent(self) -> None:
        record, request, env = self._record, self._plan.request, self._agent_variables()
        program, *arguments = self._plan.launch.argv
        for needed, package in self._plan.launch.needs.items():
            if not self._find(needed, env["PATH"]):
                record.notes.append(f"The agent's tools need {needed}: install {package}.")
        if self._task and self._task.settings.environment.mcp_servers:
            record.notes.append("The task's mcp_servers are not started.")
        for server in request.servers:
            file = f"{server.root}/{server.file}" if server.file else None
            given = McpServer(launcher=server.launcher, command=server.command, file=file)
            record.mcp_servers[server.name] = given
        record.agent.entry = self._entry(program, env["PATH"])
        record.command = [record.agent.entry, *arguments]
        write_checkpoint(self._spec.logs, record)
        with self._spec.network.recording() if request.monitored else nullcontext():
            ended = self._steps.run(
                "agent",
                record.command,
                user=self._kind.user,
                env=env,
                timeout=self._kind.agent.timeout,
                record=request.monitored,
                cancel=self._cancel,
                talk=request.talk or (telling(request.stdin) if request.stdin else None),
            )
        record.exit_code = ended.code
        record.status = "completed" if ended.code == 0 else "failed"
        # What an agent's own tools lack, the agent sees and works around.
        if self._kind.agent.name in ("command", "oracle"):
            printed = (self._steps.output("agent", stream) for stream in ("stderr", "stdout"))
            record.unseen += lacked(printed, ended.code)
            record.unseen += [LEFT_RUNNING] * ended.left_running
        if ended.stopped:
            record.cut_short(ended.stopped, STOPS[ended.stopped])
        elif ended.code and (number := ended.code - 128) in set(signal.Signals):
            record.cut_short("signal", f"The agent died of {signal.Signals(number).name}.")

    def _entry(self, program: str, path: str) -> str:
        """With a whole path, the first execve is the agent's own, and marks where set-up ends."""
        if "/" in program:
            return program
        if whole := self._find(program, path):
            return whole
        self._record.notes.append(
            f"The environment has no {program!r} on its PATH. A kind's `mounts` can bring it in."
        )
        return f"/usr/bin/{program}"

    def _find(self, program: str, path: str) -> str:
        found, _ = self._steps.script("find-program", FIND_PROGRAM, [program, path])
        return os.fsdecode(found.read_bytes())

    def _export_transcript(self) -> None:
        if export := self._plan.launch.export:
            env, timeout = self._agent_variables(), self._kind.copy_timeout
            self._steps.run("export", export, user=self._kind.user, env=env, timeout=timeout)
        self._collector.transcripts()

    def _verify(self) -> None:
        if not self._task or not self._task.tests:
            return
        record = self._record
        # Whatever the agent put there, a reward or a conftest.py, must not count.
        clear = 'rm -rf "$1" "$2"; mkdir -p "$2" "$3"; [ "$4" = 0 ] || chmod 777 "$2"'
        user = self._plan.verifier_user
        words = [TESTS, VERIFIER_LOGS, self._kind.workspace, str(user.uid)]
        try:
            with self._steps.copy_in("verifier-files", first=clear, words=words) as parcel:
                parcel.tree(self._task.tests, TESTS, ROOT)
        except CopyFailed as error:  # The agent may have filled the disk.
            record.notes.append(f"The verifier did not run: {error}.")
            return
        ended = self._steps.run(
            "verifier",
            ["bash", f"{TESTS}/test.sh"],
            user=user,
            env=self._variables(user) | self._task.settings.verifier.env,
            timeout=self._kind.verifier.timeout,
        )
        reward = self._collector.reward()
        record.reward = None if ended.stopped else reward
        record.outcome = graded(record.reward or 0)
        record.verifier_output = last_lines(self._steps.output("verifier", "stdout"))
        if record.reward is None:
            record.notes.append(f"There is no reward: {_failure('verifier', ended)}.")

    def _variables(self, user: User) -> dict[str, str]:
        return variables(self._plan, self._spec.network, user)

    def _agent_variables(self) -> dict[str, str]:
        env = self._variables(self._kind.user)
        if self._task:
            settings = self._task.settings
            env |= (settings.solution if self._kind.agent.name == "oracle" else settings.agent).env
        if self._plan.prompt and self._kind.agent.name == "command":
            env["SPOOR_PROMPT"] = self._plan.prompt
        return env | dict(self._plan.launch.environment)


def _failure(name: str, ended: Exit) -> str:
    if ended.stopped:
        return f"the step {name} was stopped ({ended.stopped})"
    return f"the step {name} ended with status {ended.code}"
