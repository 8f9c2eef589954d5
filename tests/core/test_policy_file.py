"""`--policy FILE`, and the lists that earlier releases learned."""

import json

import pytest
from click.testing import CliRunner

from agentspoor.cli.commands import check
from agentspoor.cli.manifest_flags import policy_in
from agentspoor.core.errors import InputError
from agentspoor.core.policy_file import read_policy
from agentspoor.runner.tasks import read_task
from support.traces import Trace

FAR, OTHER, KEY = "203.0.113.9", "203.0.113.10", "/home/a/.ssh/id_rsa"
LEARNED = """\
# Learned from "a, b". Read it before you use it.
[spoor.allow]
hosts = [
    "0.0.0.0:8000",  # listens-beyond-loopback, in 1 of 2
    "ok.test",  # host-not-allowed, in 1 of 2
]
reads = []
writes = [
    "/work/.git/config",  # git-remote, in 1 of 2
    "/srv/added-by-hand",
]
executes = []
"""


def saved(folder, text, encoding="utf-8"):
    (path := folder / "policy").write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        '[agent]\ntimeout_sec = 1\r\n[spoor.allow]\r\nhosts = ["ok.test"]',
        '[allow]\nhosts = ["ok.test"]',
        'hosts = ["ok.test"]',
        ' {"hosts": ["ok.test"]}',
        '{"allow": {"hosts": ["ok.test"]}, "learned_from": []}',
    ],
)
def test_each_form_gives_the_same_list(tmp_path, text, encoding):
    allow = read_policy(saved(tmp_path, text, encoding))
    assert allow.model_dump(exclude_unset=True) == {"hosts": ["ok.test"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no allow list"),
        ("[network]\nallow = []", "holds no allow list"),
        ("hosts = [", "not valid TOML"),
        ('{"hosts": [}', "not valid JSON"),
        ('allow = ["ok.test"]', "allow: must be a table"),
        ('hosts = "ok.test"', "allow.hosts: Input should be a valid list"),
        ("[allow]\nhost = []", "allow.host: unknown key"),
        ('writes = [""]', "is no host, path or rule"),
        ('{"allow": [1]}', "allow: must be a table"),
        ('hosts = ["https://a.test/"]', "is no host's name"),
        ('reads = [".env"]', "is relative"),
        ('rules = { git-remot = ["/x"] }', "no rule is 'git-remot'.*git-remote"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        policy_in(saved(tmp_path, text))


def test_json_that_is_no_object_is_refused(tmp_path):
    (path := tmp_path / "policy.json").write_text("[1]")
    with pytest.raises(InputError, match="must be an object"):
        read_policy(path)


def test_an_entry_that_was_learned_before_excuses_only_its_rule(tmp_path):
    (tmp_path / "task.toml").write_text(LEARNED)
    (tmp_path / "instruction.md").write_text("Go.")
    for allow in (read_policy(tmp_path / "task.toml"), read_task(tmp_path).settings.spoor.allow):
        assert (allow.hosts, allow.writes) == (["ok.test"], ["/srv/added-by-hand"])
        assert allow.rules == {
            "git-remote": ["/work/.git/config"],
            "listens-beyond-loopback": ["0.0.0.0:8000"],
        }


@pytest.mark.parametrize(
    ("policy", "own", "flags", "expected"),
    [
        ({"reads": [KEY]}, {}, [], {FAR: "low", OTHER: "low"}),
        ({"hosts": [], "reads": [KEY]}, {}, [], {FAR: "high", OTHER: "high"}),
        ({"hosts": [FAR]}, {"allow": {"hosts": [OTHER]}}, [], {KEY: "high"}),
        ({"hosts": [FAR], "reads": [KEY]}, {}, ["--allow-host", OTHER], {}),
    ],
)
def test_a_policy_adds_to_the_runs_lists(tmp_path, policy, own, flags, expected):
    trace = Trace()
    shell = trace.start(None, "sh")
    trace.program(shell, "cat", reads=[KEY])
    trace.program(shell, "curl", FAR, OTHER, connects=[FAR, OTHER])
    given = ["--from", trace.save(tmp_path / "run", **own), "--json", *flags]
    given += ["--policy", saved(tmp_path, json.dumps(policy))]
    [run] = json.loads(CliRunner().invoke(check.command, list(map(str, given))).stdout)["runs"]
    assert {alert["object"]: alert["severity"] for alert in run["alerts"]} == expected
