import json

import pytest

from support.api import WRITE, serving
from support.browser import MARKED_PATH, MARKED_TASK, MARKUP, Tab, chromium, marked_up_trace
from support.formats import tool_use
from support.traces import Trace


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it must not outlive the module that uses it."""
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def server(recorded):
    with serving(recorded) as api:
        yield api


@pytest.fixture(scope="module")
def signed_in(browser, server):
    tab = Tab(browser, server.url)
    tab.open(f"/#token={WRITE}")
    yield tab
    tab.context.close()


@pytest.fixture
def tab(signed_in):
    """Whatever a test does in it, there must be no error and no request to another origin."""
    yield signed_in
    faults, signed_in.faults[:] = list(signed_in.faults), []
    assert faults == []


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
