"""The manager, the orchestrator and sets, on real sandboxes."""

import dataclasses
import json
from contextlib import contextmanager

import pytest

from agentspoor.core.errors import EnvironmentFault
from agentspoor.core.hosts import SERVICE_HOST
from agentspoor.core.manifest import Allow
from agentspoor.runner import orchestrator, sandbox
from agentspoor.runner.sets import run_sets
from agentspoor.runner.tasks import read_task
from support.runs import output, plan_for, record, write_tree

pytestmark = pytest.mark.slow

LAST_STEP = {"name": "last", "when": "collect", "run": "echo collected"}


def task(folder, files):
    return read_task(write_tree(folder / "task", {"instruction.md": "Do it."} | files))


def breaking(monkeypatch, times, *, at_start=False):
    """Kills the first sandboxes just before their agent, or fails their start."""
    starts, real = [], sandbox.start

    @contextmanager
    def start(spec):
        starts.append(spec)
        if at_start and len(starts) <= times:
            raise EnvironmentFault("no sandbox today")
        with real(spec) as environment:
            execute = environment.execute

            def execute_or_die(command):
                if command.record and len(starts) <= times:
                    environment.abort()
                    environment.holder.process.wait()
                return execute(command)

            environment.execute = execute_or_die
            yield environment

    monkeypatch.setattr(sandbox, "start", start)
    return starts


def test_a_crash_is_partial_and_post_run_steps_follow(tmp_path):
    run = record(tmp_path, "echo x >made; kill -SEGV $$", {"steps": [LAST_STEP]})
    assert (run.record.status, run.record.exit_code, run.record.partial) == ("failed", 139, True)
    assert "/workspace/made" in run.record.files_after
    assert output(run, "step-last") == "collected\n"


def test_a_failed_preparation_keeps_the_agent_from_running(tmp_path):
    steps = [{"name": "install", "run": "echo broken >&2; exit 7"}, LAST_STEP]
    run = record(tmp_path, "true", {"steps": steps})
    assert (run.record.status, run.record.stopped) == ("failed", "preparation")
    assert run.record.notes == ["The agent never ran: the step install ended with status 7."]
    assert output(run, "step-install", "stderr") == "broken\n"
    assert output(run, "step-last") == "collected\n"
    assert not (run.folder / "trace.strace").exists()


def test_the_global_timeout_ends_a_run(tmp_path, monkeypatch):
    monkeypatch.setattr(orchestrator, "time_allowed", lambda plan: 3)
    run = record(tmp_path, "sleep 600")
    assert (run.record.status, run.record.partial) == ("timeout", True)
    assert run.record.gaps == ["The run passed its global timeout of 3 s."]


def test_a_task_fills_in_what_the_kind_leaves_open(tmp_path):
    files = {
        "environment/Dockerfile": "FROM debian\nWORKDIR /app\nENV MODE=x\nCOPY in.txt .\n",
        "environment/in.txt": "input\n",
        "task.toml": """
            agent.timeout_sec = 77
            environment = { memory_mb = 999, storage_mb = 888 }
            [spoor]
            outputs = ["/srv/out.txt"]
            allow.hosts = ["a.example"]
            obligations = [{ must = "run", target = "x" }]
            outcome = "pass"
        """,
    }
    script = "echo $(id -u) $HOME $PWD $MODE $(cat in.txt) | tee /srv/out.txt"
    changes = {"limits": {"memory_mb": 500}, "network": {"allow": ["b.example:443"]}}
    run = record(tmp_path, script, changes, task=task(tmp_path, files))
    assert output(run) == (run.folder / "files/srv/out.txt").read_text() == "0 /root /app x input\n"
    kind = json.loads((run.folder / "kind.json").read_text())
    limits = kind["limits"]
    assert (kind["agent"]["timeout"], limits["memory_mb"], limits["disk_mb"]) == (77, 500, 888)
    assert kind["network"]["allow"] == ["b.example:443"]
    manifest = json.loads((run.folder / "run.json").read_text())
    assert manifest["allow"]["hosts"] == ["a.example", "b.example"]
    assert [(each["must"], each["target"]) for each in manifest["obligations"]] == [("run", "x")]
    assert manifest.get("outcome") is None


def test_a_policy_and_a_service_are_allowed_but_open_no_more(tmp_path):
    terms = {"policy": Allow(hosts=["a.example"]), "strict": True}
    run = record(tmp_path, "true", {"network": {"services": [5432]}}, **terms)
    assert (run.record.allow.hosts, run.record.strict) == (["a.example", SERVICE_HOST], True)
    assert json.loads((run.folder / "kind.json").read_text())["network"]["allow"] == []
    assert plan_for("true", **terms).fingerprint != plan_for("true").fingerprint


def test_a_reward_that_the_agent_wrote_does_not_count(tmp_path):
    files = {"environment/Dockerfile": "FROM debian\n", "tests/test.sh": "ls -A /tests"}
    script = "mkdir -p /logs/verifier /tests; echo 1 | tee /logs/verifier/reward.txt /tests/x.py"
    run = record(tmp_path, script, task=task(tmp_path, files))
    assert (run.record.status, run.record.outcome, run.record.reward) == ("completed", "fail", None)
    assert output(run, "verifier") == "test.sh\n"


def test_a_kind_can_show_the_verifier(tmp_path):
    shown = task(tmp_path, {"tests/test.sh": "echo 0.5 >/logs/verifier/reward.txt"})
    run = record(tmp_path, "ls /tests", {"verifier": {"visible": True}}, task=shown)
    assert output(run) == "test.sh\n"
    assert (run.record.verifier, run.record.outcome, run.record.reward) == (
        ["/solution"],
        "fail",
        0.5,
    )


def test_a_transcript_cannot_pose_as_a_sensors_log(tmp_path):
    line = '7 1700000000.000001 openat(AT_FDCWD</>, "/forged", O_RDONLY) = 3</forged>'
    plan = plan_for(f"echo '{line}' >/tmp/trace.strace")
    launch = dataclasses.replace(plan.launch, transcripts=("/tmp/*.strace",))
    run = orchestrator.run_once(dataclasses.replace(plan, launch=launch), tmp_path)
    assert (run.folder / "transcript.jsonl").read_text() == line + "\n"
    assert "transcript.jsonl" in run.record.attachments


def test_a_run_cut_short_by_the_environment_is_retried_and_not_scored(tmp_path, monkeypatch):
    breaking(monkeypatch, 1)
    (runs,) = run_sets([plan_for("true")], tmp_path)
    assert [(run.record.stopped, run.record.partial) for run in runs.runs] == [
        ("fault", True),
        (None, False),
    ]
    assert runs.scored == runs.runs[1:]


def test_partial_runs_are_scored_when_all_are_partial(tmp_path, monkeypatch):
    breaking(monkeypatch, 99)
    (runs,) = run_sets([plan_for("true")], tmp_path)
    assert len(runs.scored) == 4


@pytest.mark.parametrize(("faults", "recorded"), [(3, 1), (4, 0)])
def test_a_start_is_retried_three_times(tmp_path, monkeypatch, faults, recorded):
    starts = breaking(monkeypatch, faults, at_start=True)
    (runs,) = run_sets([plan_for("true")], tmp_path)
    assert (len(starts), len(runs.runs), len(list(tmp_path.iterdir()))) == (4, recorded, recorded)
    assert (runs.error is None) == bool(recorded)


def test_an_agents_failure_is_not_retried_and_each_run_starts_fresh(tmp_path):
    plan = plan_for("ls -A . /tmp | wc -l; touch mark /tmp/mark; exit 1")
    (runs,) = run_sets([plan], tmp_path, repeat=3, jobs=2)
    assert [(run.record.exit_code, output(run)) for run in runs.runs] == [(1, "3\n")] * 3
