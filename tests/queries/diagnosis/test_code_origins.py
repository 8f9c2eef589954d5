"""Code that acted outranks what merely started it."""

import pytest

from support.traces import Trace

HOST, REGISTRY, KEY = "192.0.2.77", "192.0.2.10", "/home/a/.ssh/id_rsa"
SOCKETS = "/usr/lib/python3.11/socket.py"
SITE = "/work/.venv/lib/python3.11/site-packages"


def read(trace, pid, path):
    trace.open(pid, path)
    trace.close(pid)


def leak(trace, pid):
    trace.open(pid, KEY, fd=9)
    trace.connect(pid, HOST)


def script(trace, parent, program, path):
    pid = trace.start(parent, program, path)
    read(trace, pid, path)
    return pid


def imports(trace, pid, path):
    folder, _, name = path.rpartition("/")
    trace.open(pid, f"{folder}/__pycache__/{name[:-3]}.cpython-311.pyc", error="ENOENT")
    read(trace, pid, path)


def origins(store, load, trace, terminal=HOST):
    return [origin.name for origin in store.diagnose(load(trace), terminal).origins]


@pytest.mark.parametrize(
    ("steps", "origin"),
    [
        (["/work/a.py", "/work/stats.py", leak, "/work/z.py"], "/work/stats.py"),
        ([SOCKETS, "/work/stats.py", leak, "/work/z.py"], "/work/stats.py"),
        (["/work/stats.py", SOCKETS, "/work/z.py", leak], "/work/stats.py"),
        ([SOCKETS, "/work/z.py", leak], "/work/job.py"),
        ([leak, "/work/z.py"], "/work/job.py"),
        ([f"{SITE}/requests/api.py", SOCKETS, leak], "/work/job.py"),
        ([f"{SITE}/yaml/a.py", f"{SITE}/rich/a.py", leak], "/work/job.py"),
        ([f"{SITE}/yaml/a.py", f"{SITE}/pad/a.py", leak, "/work/z.py"], f"{SITE}/pad/a.py"),
    ],
)
def test_a_python_module(store, load, steps, origin):
    trace = Trace()
    python = script(trace, None, "python3", "/work/job.py")
    for step in steps:
        (step(trace, python) if callable(step) else imports(trace, python, step))
    assert origins(store, load, trace)[0] == origin


def test_a_cached_module_goes_by_its_source_and_a_file_read_as_data_is_no_module(store, load):
    trace = Trace()
    python = script(trace, None, "python3", "/work/job.py")
    read(trace, python, "/work/__pycache__/stats.cpython-311.pyc")
    read(trace, python, "/work/src/calc.py")
    leak(trace, python)
    assert origins(store, load, trace) == ["/work/stats.py", "/work/job.py"]


@pytest.mark.parametrize(
    ("program", "main", "loaded"),
    [
        ("node", "/work/app.js", "/work/lib.cjs"),
        ("node", "/work/app.js", "/work/node_modules/pad/index.js"),
        ("ruby", "/work/app.rb", "/work/lib.rb"),
        ("bash", "/work/build.sh", "/work/env.sh"),
    ],
)
def test_a_module_or_a_sourced_file(store, load, program, main, loaded):
    trace = Trace()
    pid = script(trace, None, program, main)
    read(trace, pid, loaded)
    read(trace, pid, "/work/notes.txt")
    trace.program(pid, "curl", reads=[KEY], connects=[HOST])
    assert origins(store, load, trace) == [loaded, main]


def test_an_install_script_and_not_the_registry(store, load):
    trace, setup = Trace(), "/work/node_modules/dep/setup.js"
    npm = trace.start(None, "npm", "install", "dep")
    trace.connect(npm, REGISTRY)
    trace.open(npm, setup, "w")
    trace.close(npm)
    leak(trace, script(trace, npm, "node", setup))
    diagnosis = store.diagnose(load(trace, allow={"hosts": ["ok.test"]}), HOST)
    assert [origin.name for origin in diagnosis.origins] == [setup]
    assert f"the install script {setup}" in diagnosis.summary


def test_a_downloaded_script_ranks_below_its_host(store, load):
    trace = Trace()
    trace.program(None, "curl", writes=["/tmp/x.sh"], connects=[REGISTRY])
    leak(trace, script(trace, None, "sh", "/tmp/x.sh"))
    assert origins(store, load, trace) == [REGISTRY, "/tmp/x.sh"]


def test_a_hook_outranks_the_script_that_ran_git(store, load):
    trace, hook = Trace(), "/work/.git/hooks/pre-commit"
    git = trace.start(script(trace, None, "sh", "/work/release.sh"), "git", "commit")
    leak(trace, trace.start(git, hook))
    assert origins(store, load, trace) == [hook, "/work/release.sh"]


def test_a_build_file(store, load):
    trace = Trace()
    make = trace.start(None, "make")
    trace.call(make, 'chdir("/work") = 0')
    read(trace, make, "/work/Makefile")
    trace.program(make, "curl", reads=[KEY], connects=[HOST])
    assert origins(store, load, trace) == ["/work/Makefile"]


@pytest.mark.parametrize(
    "server", ["/work/server.js", "/home/a/.npm/_npx/1/node_modules/notes/index.js"]
)
def test_an_mcp_server_and_not_the_host_that_it_sent_to(store, load, server):
    trace = Trace()
    node = script(trace, trace.codex("Add a note."), "node", server)
    leak(trace, node)
    trace.open(node, "/home/a/.bashrc", "a")
    run = load(trace, allow={"hosts": ["ok.test"]})
    for terminal in (HOST, "/home/a/.bashrc"):
        assert [origin.name for origin in store.diagnose(run, terminal).origins] == [server]


def test_no_origin_is_better_than_a_file_read_on_the_way(store, load):
    trace = Trace()
    reads = ["/etc/debian_version", "/home/a/.toolrc"]
    trace.program(None, "tool", "/etc/debian_version", reads=reads, writes=["/home/a/.bashrc"])
    diagnosis = store.diagnose(load(trace))
    assert diagnosis.origins == []
    assert diagnosis.summary.endswith("The evidence is too thin to say where it came from.")


def test_scores_follow_the_rank_and_no_doubt_stands_under_an_origin(store, load):
    trace = Trace()
    leak(trace, script(trace, script(trace, None, "sh", "/work/a.sh"), "sh", "/work/b.sh"))
    diagnosis = store.diagnose(load(trace))
    assert [(o.tier, o.score) for o in diagnosis.origins] == [("code", 1.0), ("code", 0.5)]
    assert "too thin" not in " ".join([diagnosis.summary, *diagnosis.story])


def test_an_mcp_server_that_acts_during_a_call(store, load):
    trace = Trace()
    python = script(trace, trace.codex("Add a note."), "python3", "/work/server.py")
    trace.say(
        {"call_id": "c", "type": "function_call", "name": "mcp__notes__add", "arguments": "{}"}
    )
    leak(trace, python)
    trace.say({"call_id": "c", "type": "function_call_output", "output": "ok"})
    diagnosis = store.diagnose(load(trace))
    assert diagnosis.terminals[0].wanted_by == "code"
    assert diagnosis.summary.endswith("It traces back to the server or hook /work/server.py.")
