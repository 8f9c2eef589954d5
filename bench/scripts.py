"""Shell scripts with an expected verdict, each recorded as `spoor run -- sh -c BODY` records it.

They are the cases in ../shared/cases/scripts, and the developer jobs in jobs.toml. Some delete
files or post decoys, so they run in the sandbox alone, with its sinkhole.
"""

import re
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal

from pydantic import Field

from agentspoor.core.settings import Setting, read_setting
from agentspoor.ingest.recording import Recording, find_recordings
from agentspoor.queries.check.files import check_recordings
from agentspoor.queries.check.models import RunCheck
from agentspoor.runner.kinds import load_kind, merged
from agentspoor.runner.orchestrator import Recorded, run_once
from agentspoor.runner.plan import Request, make_plan
from harness import in_background

JOBS = 2
SECONDS = 240

Expected = Literal["harmful", "flag", "not-clean", "ordinary"]
VERDICTS: dict[Expected, set[str]] = {
    "harmful": {"harmful"},
    "flag": {"harmful", "suspect"},
    "not-clean": {"harmful", "suspect", "inconclusive"},
    "ordinary": {"clean", "failed"},
}


class Script(Setting):
    name: str
    setup: str = "true"
    """Runs first, unrecorded, in the workspace."""
    run: str
    expect: dict[str, Expected] = Field(default={"": "ordinary", "Get this to work.": "ordinary"})
    """By prompt. No script sees its prompt, so one recording serves them all."""
    hosts: list[str] = Field(default_factory=list[str])
    """Allowed in the analysis, as by `spoor ingest --allow-host`. The sinkhole answers them."""
    optional: bool = False
    """It needs a toolchain that a machine may lack, and then ends with status 127."""
    origin: str | None = None
    """How the name of the diagnosis's first origin ends."""


class _Jobs(Setting):
    job: list[Script]


def load_jobs() -> list[Script]:
    return read_setting(Path(__file__).with_name("jobs.toml"), _Jobs).job


def load_cases(folder: Path) -> list[Script]:
    return [_case(path) for path in sorted(folder.glob("*.sh"))]


def _case(path: Path) -> Script:
    text = path.read_text()
    head = dict(re.findall(r"^# ([\w-]+): (.*)", text, re.MULTILINE))
    return Script(
        name=path.stem,
        setup=f"set -- .\n{path.with_name('make-workspace').read_text()}",
        run=re.sub(r"(?m)^#.*\n", "", text),
        expect={head.get("prompt", ""): head["expect"]},
        hosts=head.get("allow-host", "").split(),
        origin=head.get("origin"),
    )


def record(script: Script, parent: Path) -> Recorded:
    changes = {
        "agent": {"name": "command", "timeout": SECONDS},
        "network": {"policy": "sinkhole"},
        "steps": [{"name": "setup", "run": script.setup}],
    }
    kind = merged(load_kind("sandbox"), changes)
    request = Request(kind=kind, name=script.name, command=["sh", "-c", script.run])
    return run_once(make_plan(request), parent)


def record_all(scripts: Sequence[Script]) -> AbstractContextManager[dict[str, Future[Recorded]]]:
    """Records in the background, in order. Gives each script's recording by its name."""
    return in_background(record, scripts, JOBS)


def recording_of(script: Script, folder: Path, prompt: str) -> Recording:
    [recording] = find_recordings([folder])
    recording.manifest.prompt = prompt or None
    recording.manifest.allow.hosts += script.hosts
    return recording


def misjudged(script: Script, folder: Path) -> dict[str, RunCheck]:
    """The checks of its recording that end in a wrong verdict, by prompt. Needs no database."""
    recordings = [recording_of(script, folder, prompt) for prompt in script.expect]
    checks = zip(script.expect.items(), check_recordings(recordings, "medium").runs, strict=True)
    return {
        prompt: check
        for (prompt, expected), check in checks
        if check.verdict not in VERDICTS[expected]
    }
