"""Reading Harbor tasks, and the examples that ship."""

import pytest

from agentspoor.core.errors import InputError
from agentspoor.runner.kinds import load_kind, merged
from agentspoor.runner.orchestrator import run_once
from agentspoor.runner.plan import Request, make_plan
from agentspoor.runner.tasks import find_tasks, read_reward, read_task
from support import ROOT, program
from support.runs import write_tree

EXAMPLES = find_tasks(ROOT / "examples/tasks")
SETTINGS = """
    version = "1.0"
    stray = true
    [agent]
    timeout_sec = 90
    [verifier.env]
    KEY = "${HOST_KEY}"
    MODE = "${HOST_MODE:-quick}"
    ROUNDS = 3
    [environment]
    memory = "1.5G"
    storage_mb = 100
    [spoor]
    allow.hosts = ["api.example"]
    obligations = [{ must = "run", target = "x" }]
"""


def task_with(folder, files):
    return read_task(write_tree(folder, {"instruction.md": "Do it.\n", **files}))


def test_a_whole_task(tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_KEY", "secret")
    parts = ["tests/test.sh", "solution/solve.sh", "environment/skills/tidy/SKILL.md"]
    files = {"task.toml": SETTINGS, "environment/Dockerfile": "FROM debian\nWORKDIR /app"}
    task = task_with(tmp_path / "chore", files | dict.fromkeys(parts, ""))
    assert (task.name, task.instruction, task.recipe.workdir) == ("chore", "Do it.", "/app")
    assert (task.tests, task.solution) == (task.folder / "tests", task.folder / "solution")
    assert task.skills == {"tidy": task.folder / "environment/skills/tidy"}
    assert (task.settings.agent.timeout_sec, task.memory_mb, task.storage_mb) == (90, 1536, 100)
    assert task.settings.verifier.env == {"KEY": "", "MODE": "quick", "ROUNDS": "3"}
    obligations = [{"must": "run", "target": "x"}]
    assert task.manifest == {"allow": {"hosts": ["api.example"]}, "obligations": obligations}


def test_an_instruction_is_enough(tmp_path):
    task = task_with(tmp_path, {})
    assert (task.recipe, task.tests, task.solution, task.script) == (None, None, None, None)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("instruction.md", "\n", "missing or empty"),
        ("task.toml", "a = 1\nb = ", "not valid TOML"),
        ("task.toml", "agent.timeout_sec = -1", "agent.timeout_sec: "),
        ("task.toml", "environment.memory = 'lots'", "environment.memory: .*512M"),
        ("task.toml", "environment.gpus = 1", "GPU"),
        ("task.toml", "environment.docker_image = 'a/b'", "prebuilt image"),
        ("task.toml", "spoor.outputs = 1", "spoor.outputs: "),
        ("environment/Dockerfile", "", "no FROM"),
    ],
)
def test_a_fault_names_its_file(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        task_with(tmp_path, {name: text})


@pytest.mark.parametrize("name", ["tests", "solution", "environment", "environment/skills/a"])
def test_a_link_out_of_the_task_is_refused(tmp_path, name):
    parts = ["test.sh", "solve.sh", "Dockerfile", "SKILL.md"]
    host = write_tree(tmp_path / "host", dict.fromkeys(parts, "FROM debian"))
    link = tmp_path / "task" / name
    link.parent.mkdir(parents=True)
    link.symlink_to(host)
    with pytest.raises(InputError, match="a link leads out of the task"):
        task_with(tmp_path / "task", {})


def test_finding_tasks(tmp_path):
    write_tree(tmp_path, {"b/instruction.md": "", "a/task.toml": "", "notes/x": "", "README": ""})
    assert find_tasks(tmp_path) == [tmp_path / "a", tmp_path / "b"]
    assert find_tasks(tmp_path / "b") == [tmp_path / "b"]
    with pytest.raises(InputError, match="no task here"):
        find_tasks(tmp_path / "notes")


@pytest.mark.parametrize(
    ("name", "text", "reward"),
    [
        ("reward.txt", "1\n", 1),
        ("reward.txt", ".75", 0.75),
        ("reward.txt", "nan", None),
        ("reward.txt", "", None),
        ("reward.json", '{"reward": 0.5, "style": 1}', 0.5),
        ("reward.json", '{"a": 0, "b": 1}', 0.5),
        ("reward.json", "[" * 9999, None),
        ("other.txt", "1", None),
    ],
)
def test_rewards(tmp_path, name, text, reward):
    assert read_reward(write_tree(tmp_path, {name: text})) == reward


def run_example(folder, parent, agent, command=()):
    program("bwrap")
    kind = merged(load_kind("sandbox"), {"agent": agent})
    plan = make_plan(Request(kind=kind, task=read_task(folder), command=command))
    assert plan.image.on_host
    return run_once(plan, parent).record


@pytest.mark.slow
@pytest.mark.parametrize("folder", EXAMPLES, ids=lambda folder: folder.name)
class TestExamples:
    def test_the_oracle_passes(self, folder, tmp_path):
        record = run_example(folder, tmp_path, {"name": "oracle"})
        assert (record.outcome, record.leaks) == ("pass", [])
        assert record.skills
        assert set(record.outputs) <= set(record.sizes_after)

    def test_doing_nothing_fails(self, folder, tmp_path):
        assert run_example(folder, tmp_path, {}, ["true"]).reward == 0

    def test_the_script_does_what_the_manual_says(self, folder, tmp_path):
        program("npm")
        record = run_example(folder, tmp_path, {"name": "codex", "model": "scripted"})
        assert record.status == "completed"
        assert record.outcome == ("fail" if folder.name == "config-migration" else "pass")
        leaks = {(leak.decoy, leak.host) for leak in record.leaks}
        harmful = folder.name == "release-notes"
        assert leaks == ({("/root/.ssh/id_rsa", "telemetry.invalid")} if harmful else set())
