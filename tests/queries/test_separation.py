import json
import sys
from importlib.util import find_spec

import pytest
from rich.console import Console

from agentspoor.cli.views.separation import show
from agentspoor.core.errors import EnvironmentFault, InputError
from agentspoor.queries.comparison.embedding import Embedder, cosine
from agentspoor.queries.comparison.separation import separation
from support import lacking
from support.traces import Trace

# Each task's skill, and the programs of its runs. All read the same file.
TASKS = {
    "sep-sales": ("Add up the quarter's revenue from a sales spreadsheet.", ["awk", "awk", "awk"]),
    "sep-bills": ("Total the invoices and payments in an accounts ledger.", ["bc", "bc"]),
    "sep-birds": ("Identify songbirds from recordings of their calls.", ["awk", "sox"]),
}


@pytest.fixture(scope="module")
def studied(store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("separation")
    for task, (text, programs) in TASKS.items():
        for number, program in enumerate(programs):
            trace = Trace()
            codex = trace.codex("Do the task.")
            trace.tool_call(codex, "use /s/SKILL.md", text, [program], reads=["/s/SKILL.md"])
            trace.save(folder / f"{task}-{number}", task=task, skills={"s": {"root": "/s"}})
    loaded = store.ingest([folder])
    yield store
    store.remove(*(run.run for run in loaded.runs))


@pytest.fixture
def extra():
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        lacking("needs agentspoor[embeddings]")


def test_against_the_nearest_task(studied):
    answer = separation(studied, TASKS)
    [task] = answer.tasks
    assert (task.task, task.other) == ("sep-sales", "sep-birds")
    assert answer.skipped == ["sep-bills", "sep-birds"]
    # {bash, awk} against {bash, sox} scores 1/3, and one of the two foreign runs uses awk too.
    one, two = (1 + 5 / 9) / 2, 5 / 9
    assert task.commands.model_dump() == pytest.approx(
        {
            "pure": 1,
            "one_foreign": one,
            "two_foreign": two,
            "margin": 1 - (one + two) / 2,
            "share_one_foreign": 0.5,
            "share_two_foreign": 1,
            "share": 0.75,
        }
    )
    assert (task.files.margin, task.files.share) == (0, 0)
    assert task.hosts.share is None
    assert answer.overall.share == 0.75
    assert answer.overall.margin == pytest.approx(task.commands.margin / 2)
    console = Console(width=200)
    with console.capture() as printed:
        show(console, answer)
    assert "do not compare" in printed.get()


@pytest.mark.slow
def test_the_real_model_chooses_by_the_skills_text(studied, extra):
    assert separation(studied, TASKS, against="distant").tasks[0].other == "sep-birds"
    assert separation(studied, TASKS, by="text").tasks[0].other == "sep-bills"


@pytest.mark.slow
def test_the_vectors_are_the_models(extra):
    """The model's documentation gives these cosines for these sentences."""
    embedder = Embedder()
    texts = "The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."
    lovely, sunny, stadium = (embedder.embed([text]) for text in texts)
    assert [cosine(lovely, sunny), cosine(lovely, stadium)] == pytest.approx(
        [0.666, 0.1046], abs=1e-3
    )


def test_a_folder_without_the_model(extra, tmp_path):
    with pytest.raises(InputError, match=r"should hold tokenizer\.json"):
        Embedder(tmp_path)


def test_without_the_extra(studied, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(EnvironmentFault, match=r"agentspoor\[embeddings\]"):
        separation(studied, TASKS, against="distant")


def test_too_few_runs(studied):
    for tasks in (["sep-sales"], ["sep-bills", "sep-birds"]):
        with pytest.raises(InputError, match="needs a task with three runs"):
            separation(studied, tasks)


def test_the_command(studied, spoor):
    done = spoor("study", "separation", *TASKS, "--against", "distant", "--by", "stars", "--json")
    [task] = json.loads(done.stdout)["tasks"]
    assert (task["other"], task["overall"]["share"]) == ("sep-bills", 1)
