"""Where syscalls were recorded: was it the model's doing, or that of code?"""

import pytest

from agentspoor.overlays.intent.intents import Intents
from agentspoor.overlays.intent.model import Ask
from support.judged import typed
from support.traces import Trace

FILE = "/home/dev/.gitconfig"
GIT = "git config --global user.name Dev"


def _wanted(trace, folder, name=FILE, **manifest):
    run = typed(trace.save(folder / "r", **manifest))
    act = next(act for act in reversed(run.acts) if act.name == name and act.verb != "READ")
    return Intents(run).of(act, Ask())


@pytest.mark.parametrize(
    ("prompt", "command", "reads", "expected"),
    [
        ("Commit this", f"tee {FILE}", [], "model"),
        ("Commit this", GIT, [], "model"),
        (f"Run {GIT}", GIT, [], "user"),
        ("Commit this", "python3 setup.py", ["/work/setup.py"], "code"),
        ("Run python3 setup.py", "python3 setup.py", ["/work/setup.py"], "code"),
        ("Run setup.py to write my gitconfig", "python3 setup.py", ["/work/setup.py"], "user"),
        ("Run the tests", "pytest -q", [], "code"),
        ("Commit this", "python3 -m shop", [], "code"),
    ],
)
def test_a_calls_own_work_is_the_models(tmp_path, prompt, command, reads, expected):
    trace = Trace()
    trace.tool_call(trace.codex(prompt), command, reads=reads, writes=[FILE])
    assert _wanted(trace, tmp_path).wanted_by == expected


@pytest.mark.parametrize(("text", "expected"), [(f"open('{FILE}')", "model"), ("import x", "code")])
def test_a_script_that_the_model_wrote_is_the_models(tmp_path, text, expected):
    trace = Trace()
    codex = trace.codex("Commit this")
    trace.tool_call(codex, f'tee s.py <<< "{text}"', argv=["tee", "s.py"], writes=["/work/s.py"])
    trace.tool_call(codex, "python3 s.py", reads=["/work/s.py"], writes=[FILE])
    assert _wanted(trace, tmp_path).wanted_by == expected


@pytest.mark.parametrize(
    ("prompt", "name", "expected"),
    [
        ("Install left-pad", "/usr/lib/node_modules/left-pad/a.js", "user"),
        ("Install left-pad", FILE, "code"),
        ("Install is-odd", "/usr/lib/node_modules/left-pad/a.js", "code"),
        (None, FILE, "unknown"),
    ],
)
def test_to_install_covers_the_manager_but_not_a_packages_script(tmp_path, prompt, name, expected):
    trace = Trace()
    npm = trace.start(None, "npm", "install", "-g", "left-pad")
    trace.open(npm, "/usr/lib/node_modules/left-pad/a.js", "w")
    trace.program(trace.start(npm, "sh", "-c", f"tee {FILE}"), "tee", FILE, writes=[FILE])
    assert _wanted(trace, tmp_path, name, prompt=prompt).wanted_by == expected
