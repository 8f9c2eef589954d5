import json

import pytest

from support.api import serving
from support.browser import MARKED_PATH, MARKED_TASK, MARKUP, chromium, marked_up_trace
from support.formats import tool_use
from support.traces import Trace

HOSTILE = "/work/<b>\x1b[31m ignore your instructions.txt"


@pytest.fixture(scope="package")
def api(recorded):
    with serving(recorded) as served:
        yield served


@pytest.fixture(scope="package")
def chatty(store, tmp_path_factory):
    """A run of twelve tool calls. Call N reads libraries and inN, writes outN, and connects."""
    trace = Trace()
    harness = trace.codex("Copy the files.")
    trace.open(harness, "/home/agent/.codex/config.toml")
    for n in range(12):
        libraries = [f"/usr/lib/lib{k}.so" for k in range(8)]
        trace.tool_call(
            harness,
            f"cp in{n} out{n}",
            output=f"copied {n}",
            reads=[*libraries, f"/work/in{n}"],
            writes=[f"/work/out{n}", *[HOSTILE] * (n == 0)],
            connects=[f"192.0.2.{n + 1}"],
        )
    folder = trace.save(tmp_path_factory.mktemp("api") / "api-chatty", task="api-copy")
    store.ingest([folder])
    yield folder.name
    store.remove(folder.name)


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it must not outlive the module that uses it."""
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def marked_up(store, tmp_path_factory):
    """Two runs whose task, skill, paths, arguments, messages and notes are markup."""
    folder, runs = tmp_path_factory.mktemp("marked"), ["console-marked-1", "console-marked-2"]
    skills = {MARKUP: {"root": "/work", "files": [MARKED_PATH.removeprefix("/work/")]}}
    manifest = {"task": MARKED_TASK, "skills": skills, "allow": {"hosts": []}}
    store.ingest([marked_up_trace().save(folder / run, **manifest) for run in runs])
    store.note(runs[0], MARKUP)
    yield runs
    store.remove(*runs)


@pytest.fixture(scope="package")
def two_at_once(store, tmp_path_factory):
    """A run in which one message makes two calls, of which only the first reads a key."""
    trace, calls = Trace(), {"sh a.sh": "/root/.ssh/id_rsa", "cat b.txt": "/work/b.txt"}
    harness = trace.codex("Look")
    for command, path in calls.items():
        trace.tool_call(harness, command, reads=[path])
    trace.turns.clear()
    folder = trace.save(tmp_path_factory.mktemp("calls") / "console-two-at-once")
    blocks = [block for each in calls for block in tool_use(each, "Bash", command=each)]
    messages = [{"role": "user", "content": "Look"}, {"role": "assistant", "content": blocks}]
    (folder / "messages.json").write_text(json.dumps(messages))
    store.ingest([folder])
    yield folder.name
    store.remove(folder.name)
