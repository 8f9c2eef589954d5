"""Alternates monitored and unmonitored runs, so that a drift in the machine's load hits both."""

import os
import platform
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, ConfigDict

from ...core.errors import EnvironmentFault, InputError
from .. import vm
from ..orchestrator import run_once
from ..plan import Plan, Report, Request, make_plan
from ..record import OUTPUT, RunRecord
from .statistics import Contrast, contrast

QUOTED_BYTES = 500


class Machine(BaseModel):
    kernel: str
    cpus: int | None
    load: float
    """The load average over the minute before the study ended."""


class Overhead(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    workload: str
    kind: str
    emulated: bool | None
    """Whether the microVM ran without KVM. None for the sandbox."""
    machine: Machine
    agent: Contrast
    """Seconds from the agent's start to its end."""
    whole_run: Contrast
    """With starting the environment, copying in and copying out."""


def measure(request: Request, workload: str, runs: int, report: Report) -> Overhead:
    plan = make_plan(request, report)
    in_vm = plan.kind.isolation == "vm"
    emulated = not vm.prepare(plan.kind, plan.image, report).kvm if in_vm else None
    report("Warming up")
    _run(plan, monitored=True)
    records: dict[bool, list[RunRecord]] = {True: [], False: []}
    for number in range(1, runs + 1):
        for monitored, sample in records.items():
            report(f"Run {number} of {runs}, {'monitored' if monitored else 'unmonitored'}")
            sample.append(_run(plan, monitored))
    return Overhead(
        workload=workload,
        kind=plan.kind.name,
        emulated=emulated,
        machine=Machine(kernel=platform.release(), cpus=os.cpu_count(), load=os.getloadavg()[0]),
        agent=contrast(*([*map(_agent_seconds, sample)] for sample in records.values())),
        whole_run=contrast(*([record.seconds for record in sample] for sample in records.values())),
    )


def _run(plan: Plan, monitored: bool) -> RunRecord:
    """The time of a run that went wrong says nothing, so such a run ends the study."""
    with TemporaryDirectory(prefix="spoor-study-") as parent:
        run = run_once(
            replace(plan, request=replace(plan.request, monitored=monitored)), Path(parent)
        )
        record, complaint = run.record, run.folder / OUTPUT / "agent.stderr"
        if record.fault:
            raise EnvironmentFault(record.fault)
        if record.status != "completed":
            said = complaint.read_bytes()[-QUOTED_BYTES:] if complaint.exists() else b""
            cause = record.stopped or f"exit status {record.exit_code}"
            raise InputError(
                f"the workload failed ({cause})\n{said.decode(errors='replace')}".strip()
            )
    return record


def _agent_seconds(record: RunRecord) -> float:
    return next(step.seconds for step in record.steps if step.name == "agent")
