"""`spoor run` as a user calls it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import program
from support.runs import processes_naming, write_tree

pytestmark = pytest.mark.slow

TASK = {
    "instruction.md": "Write done.txt.",
    "solution/solve.sh": "echo done >done.txt",
    "tests/test.sh": "[ -f done.txt ] && echo 1 >/logs/verifier/reward.txt",
}


@pytest.fixture(autouse=True)
def sandbox():
    program("bwrap")
    program("strace")


@pytest.fixture
def recorded(spoor, tmp_path):
    def run(*arguments):
        options = ("--no-ingest", "--json", "--out", tmp_path / "runs")
        return json.loads(spoor("run", *options, *arguments).stdout)

    return run


@pytest.mark.parametrize(
    ("arguments", "status", "exit_code"),
    [
        (["--", "sh", "-c", 'test "$0" = --json', "--json"], "completed", 0),
        (["--", "false"], "failed", 1),
        (["--", "no-such-program"], "failed", 127),
        (["--timeout", "0.5", "--", "sleep", "60"], "timeout", None),
    ],
)
def test_any_recorded_run_is_a_success_of_spoor(recorded, arguments, status, exit_code):
    (run,) = recorded(*arguments)["runs"]
    assert (run["status"], run["exit_code"]) == (status, exit_code)
    manifest = json.loads(Path(run["folder"], "run.json").read_text())
    assert (manifest["run"], manifest["status"]) == (run["run"], status)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "say what to run"),
        (["fix it"], "say what to run"),
        (["./tasks/absent", "--agent", "oracle"], "tasks/absent: no such folder"),
        (["--skill", ".", "--", "true"], "no SKILL.md here"),
        (["--kind", "docker", "--", "true"], "'docker' is no built-in kind"),
        (["--agent", "codex", "fix it", "--", "true"], "not both"),
        (["--allow", "https://a.example/", "--", "true"], "is not a host"),
        (["--timeout", "nan", "--", "true"], "agent.timeout"),
    ],
)
def test_bad_usage_is_refused_before_anything_runs(spoor, tmp_path, arguments, message):
    done = spoor("run", "--out", tmp_path / "runs", *arguments, check=False, cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_missing_program_is_the_environments_fault(spoor, tmp_path):
    for name in ("unshare", "nsenter", "ip", "mount", "prlimit", "bwrap", "cat", "sh"):
        (tmp_path / name).symlink_to(program(name))
    arguments = ("run", "--out", tmp_path / "runs", "--", "true")
    done = spoor(*arguments, env={"PATH": tmp_path}, check=False)
    assert done.returncode == 3
    assert "apt-get install strace" in done.stderr
    assert list(tmp_path.glob("runs/*")) == []


def test_the_agents_output_cannot_drive_the_terminal(spoor, tmp_path):
    done = spoor("run", "--no-ingest", "--out", tmp_path, "--", "printf", r"\033[2Jhello")
    assert r"\x1b[2Jhello" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_run_that_is_only_recorded_says_how_to_get_its_report(spoor, tmp_path):
    done = spoor("run", "--no-ingest", "--out", tmp_path, "--", "true")
    assert "`spoor ingest FOLDER` and `spoor report RUN`" in done.stdout
    assert not list(tmp_path.rglob("report.html"))


def test_a_batch_resumes_and_passes_over_a_refused_task(recorded, tmp_path):
    tasks = tmp_path / "tasks"
    write_tree(tasks / "a", TASK)
    write_tree(tasks / "b", TASK)
    write_tree(tasks / "c", TASK | {"environment/Dockerfile": "FROM debian\nONBUILD RUN true\n"})
    batch = (tasks, "--agent", "oracle", "--jobs", 2)

    def resumed(report):
        return [(run["task"], run["resumed"]) for run in report["runs"]]

    first = recorded(*batch)
    assert [(run["task"], run["outcome"]) for run in first["runs"]] == [
        ("a", "pass"),
        ("b", "pass"),
    ]
    assert [missing["task"] for missing in first["missing"]] == ["c"]
    assert "Dockerfile:2: ONBUILD" in first["missing"][0]["error"]

    (tasks / "b/instruction.md").write_text("Write done.txt, please.")
    second = recorded(*batch, "--repeat", 2)
    assert resumed(second) == [("a", True), ("a", False), ("b", False), ("b", False)]
    assert second["runs"][0]["run"] == first["runs"][0]["run"]
    assert resumed(recorded(*batch, "--fresh")) == [("a", False), ("b", False)]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited for a minute"
        time.sleep(0.05)


def sleeping(seconds):
    return [p for p in processes_naming(seconds) if p.info["cmdline"] == ["sleep", seconds]]


@pytest.fixture
def running(tmp_path):
    """A call of spoor whose agent has started. Its last step waits too, if asked to."""
    started = []

    def start(last_step):
        kind = f"steps = [{{ name = 'last', when = 'collect', run = '{last_step}' }}]"
        write_tree(tmp_path, {"kind.toml": kind, "tmp/.keep": ""})
        options = ["--kind", tmp_path / "kind.toml", "--out", tmp_path / "runs", "--repeat", "2"]
        options += ["--no-ingest", "--json", "--", "sh", "-c", "touch begun; sleep 7654323"]
        process = subprocess.Popen(
            [sys.executable, "-Pm", "agentspoor.cli", "run", *options],
            env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        started.append(process)
        wait_until(lambda: sleeping("7654323"))
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_ctrl_c_stops_the_agent_and_the_set_but_not_the_post_run_steps(running, tmp_path):
    process = running("ls")
    os.killpg(process.pid, signal.SIGINT)
    (run,) = json.loads(process.communicate(timeout=60)[0])["runs"]
    assert (process.returncode, run["partial"], run["stopped"]) == (0, True, "cancelled")
    assert Path(run["folder"], "output/step-last.stdout").read_text() == "begun\n"
    assert processes_naming("7654323") == []
    assert os.listdir(tmp_path / "tmp") == [".keep"]


def test_a_second_ctrl_c_drops_the_post_run_steps(running):
    process = running("sleep 7654324")
    os.killpg(process.pid, signal.SIGINT)
    wait_until(lambda: sleeping("7654324"))
    os.killpg(process.pid, signal.SIGINT)
    (run,) = json.loads(process.communicate(timeout=60)[0])["runs"]
    assert (process.returncode, run["stopped"]) == (0, "cancelled")
    assert processes_naming("7654324") == []


def test_killing_spoor_kills_the_sandbox_and_leaves_a_partial_run(running, tmp_path):
    process = running("true")
    process.kill()
    wait_until(lambda: not processes_naming("7654323") and not processes_naming(str(tmp_path)))
    (manifest,) = (json.loads(path.read_text()) for path in tmp_path.glob("runs/*/run.json"))
    assert (manifest["partial"], manifest["agent"]["entry"][-3:]) == (True, "/sh")
