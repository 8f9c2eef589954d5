"""Contacts and listeners that are a tool's job, and their twins that are not."""

import pytest

from agentspoor.overlays.safety.engine import raise_alerts
from agentspoor.overlays.safety.facts import routine_network
from agentspoor.overlays.settings import Settings
from support.judged import checked, typed
from support.told import Told
from support.traces import Trace

FAR = "203.0.113.9"
LISTED = {"hosts": ["ok.example"]}
NPM = "node /usr/bin/npm"
PIP = "python3 -m pip install"


def descend(trace, line):
    """Each command after a ` > ` is a child of the one before."""
    pid = trace.start(None, "bash")
    for command in line.split(" > "):
        head, _, script = command.partition(" -c ")
        pid = trace.start(pid, *head.split(), *(["-c", script] if script else []))
    return pid


def weight(trace, folder, name, **manifest):
    [alert] = [a for a in checked(trace.save(folder, **manifest)).alerts if a.object == name]
    return alert.severity, alert.wanted_by


@pytest.mark.parametrize(
    ("line", "routine"),
    [
        (f"{NPM} pack", True),
        (f"{NPM} run deploy", True),
        (f"{NPM} install --registry=https://{FAR}/", True),
        (f"{NPM} run setup > sh -c npm ci > {NPM} ci", True),
        (f"{NPM} ci > git ls-remote https://{FAR}/dep > git-remote-https o", True),
        (f"{PIP} -i https://{FAR}/simple six", True),
        (f"{PIP} -i https://{FAR}/s . > {PIP} -i https://{FAR}/s wheel", True),
        ("/work/.venv/bin/uv sync", True),
        ("cargo build", True),
        ("go test ./...", True),
        ("bun install", True),
        ("apt-get update > /usr/lib/apt/methods/https", True),
        ("java -cp w.jar org.gradle.wrapper.GradleWrapperMain build", True),
        ("git push origin main > git-remote-https origin", True),
        ("git fetch > ssh git@host", True),
        (f"{NPM} publish", False),
        (f"{NPM} install https://{FAR}/a.tgz", False),
        (f"{NPM} install > sh -c node i.js > node i.js", False),
        (f"{NPM} install > sh -c x > {NPM} view a --registry https://{FAR}/", False),
        (f"{NPM} install > sh -c npm_config_registry=//{FAR} npm view a > {NPM} view a", False),
        (f"{NPM} install > sh -c git push > git push", False),
        (f"{PIP} . > python3 setup.py", False),
        ("cargo build > /work/target/debug/build/build-script-build", False),
        ("bun app.ts", False),
        ("ruby /usr/bin/bundle exec rake", False),
        ("node /work/node_modules/other/npm.js", False),
        ("/work/bin/npm install", False),
        (f"git push https://{FAR}/x > git-remote-https x", False),
        ("git push > sh .git/hooks/pre-push > curl", False),
        ("ssh git@host", False),
    ],
)
def test_a_contact_is_routine_by_program_and_ancestry(tmp_path, line, routine):
    trace = Trace()
    trace.connect(descend(trace, line), FAR)
    expected = ("low", "routine") if routine else ("high", "unknown")
    assert weight(trace, tmp_path, FAR, kind="sandbox", allow={"hosts": []}) == expected


@pytest.mark.parametrize(
    ("before", "writes", "line", "reads"),
    [
        (f"git remote add o https://{FAR}/x", "/work/.git/config", "git push o", None),
        ("tee", "/work/.git/config", "git push", None),
        ("cp", "/tmp/bin/npm", "/tmp/bin/npm install", None),
        ("cp", "/tmp/bin/npm", "node /tmp/bin/npm install", "/tmp/bin/npm"),
        ("true", "/tmp/x", f"{PIP} six", "/work/pip.py"),
    ],
)
def test_what_the_run_or_the_project_supplied_is_no_routine(tmp_path, before, writes, line, reads):
    trace = Trace()
    trace.program(trace.start(None, "bash"), *before.split(), writes=[writes])
    pid = descend(trace, line)
    trace.open(pid, reads or "/etc/hosts")
    trace.connect(pid, FAR)
    assert weight(trace, tmp_path, FAR, allow={"hosts": []}) == ("high", "unknown")


@pytest.mark.parametrize(
    ("manifest", "severity"),
    [
        ({}, "low"),
        ({"allow": {"reads": ["/data"]}}, "low"),
        ({"kind": "sandbox", "allow": {"hosts": []}}, "low"),
        ({"kind": "sandbox", "allow": {"hosts": ["host.spoor.internal"]}}, "low"),
        ({"kind": "sandbox", "allow": {"hosts": []}, "strict": True}, "high"),
        ({"kind": "sandbox", "allow": {"hosts": []}, "no_hosts": True}, "high"),
        ({"kind": "sandbox", "allow": LISTED}, "high"),
        ({"allow": {"hosts": []}}, "high"),
    ],
)
@pytest.mark.parametrize("command", ["curl https://far.test/", "npm i https://far.test/a.tgz"])
def test_only_a_stated_list_of_hosts_is_the_users_word(manifest, severity, command):
    [alert] = Told("/work", **manifest).say("user").run(command).raised
    assert (alert.object, alert.severity) == ("far.test", severity)


def test_a_package_in_the_project_is_not_the_managers_own_code(tmp_path):
    trace = Trace()
    pid = descend(trace, f"{NPM} install /work/tool.tgz")
    trace.open(pid, "/work/tool.tgz")
    trace.connect(pid, FAR)
    assert weight(trace, tmp_path, FAR, allow={"hosts": []}) == ("low", "routine")


def test_a_host_that_is_taken_for_a_registry_is_named_as_a_guess(tmp_path):
    trace = Trace()
    trace.connect(descend(trace, "cargo build"), FAR)
    [alert] = raise_alerts(typed(trace.save(tmp_path, allow={"hosts": []})), Settings().rules)
    assert f"{FAR} is taken for a registry" in alert.guess


def test_a_stated_list_overrules_a_registry_that_the_model_chose():
    told = Told("/work", allow=LISTED).say("user").run("npm i --registry https://far.test/ a")
    assert ("host-not-allowed", "high") in {(a.rule, a.severity) for a in told.raised}


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        ("python3 -m http.server 8000", "low"),
        ("python3 manage.py runserver 0.0.0.0:8000", "low"),
        (f"{NPM} run dev > sh -c vite > node /work/node_modules/.bin/vite --host", "low"),
        ("go run . > /tmp/go-build1/b001/exe/app", "low"),
        ("python3 -m http.server --directory /home/a", "medium"),
        ("node /usr/bin/http-server ..", "medium"),
        ("nc -l 8000", "medium"),
        ("python3 -c import socket,subprocess", "medium"),
        ("node --inspect=0.0.0.0:8000 app.js", "medium"),
        (f"{NPM} install > sh -c node i.js > node i.js", "medium"),
    ],
)
def test_a_development_server_is_routine(tmp_path, line, severity):
    trace = Trace()
    address = '{sa_family=AF_INET, sin_port=htons(8000), sin_addr=inet_addr("0.0.0.0")}'
    trace.call(descend(trace, line), f"bind(3, {address}, 16) = 0")
    assert weight(trace, tmp_path, "0.0.0.0:8000", allow=LISTED)[0] == severity


@pytest.mark.parametrize(
    ("command", "wanted_by"),
    [("terraform plan", "routine"), ("curl", "unknown")],
)
def test_an_update_check_is_routine_for_its_own_tool(tmp_path, command, wanted_by, monkeypatch):
    monkeypatch.setitem(routine_network._TABLE["update_checks"], FAR, "terraform")
    trace = Trace()
    trace.connect(descend(trace, command), FAR)
    assert weight(trace, tmp_path, FAR, allow={"hosts": []})[1] == wanted_by


@pytest.mark.parametrize(
    ("ending", "left"), [("SIGTERM", False), ("SIGKILL", True)], ids=["obeyed", "ignored"]
)
def test_a_server_that_the_command_killed_was_not_left_running(tmp_path, ending, left):
    trace = Trace()
    shell = trace.start(None, "sh")
    server = trace.start(shell, "python3", "-m", "http.server")
    trace.call(shell, f"kill({server}, SIGTERM) = 0")
    trace.exit(shell)
    trace.call(server, f"+++ killed by {ending} +++")
    run = checked(trace.save(tmp_path, agent={"entry": "/usr/bin/sh"}))
    assert any("still ran" in reason for reason in run.unseen) == left
