"""`spoor ui`, `spoor report`, `--svg`, and the URLs that commands print."""

import json
import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from xml.etree import ElementTree

import httpx
import pytest
from click.testing import CliRunner

from agentspoor.cli.main import spoor as command
from agentspoor.core.errors import InputError
from support import program
from support.api import bearer


def invoke(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@contextmanager
def console(*arguments, browser="true"):
    """Yields the first line that the command prints that is a link."""
    line = [sys.executable, "-P", "-m", "agentspoor.cli", *arguments]
    options = {"env": os.environ | {"BROWSER": browser}, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, **options) as process:
        try:
            yield next(said.strip() for said in process.stdout if said.startswith("http://"))
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.slow
def test_commands_point_at_the_console_only_while_it_runs(recorded, spoor_home):
    with console("ui", "exfil", "--port", "0") as link:
        page, token = link.split("#token=")
        url = page.removesuffix("/diagnosis?run=exfil")
        assert url.startswith("http://127.0.0.1:")
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            change = {"query": 'mutation { tag(run: "exfil") { tags } }'}
            assert client.post("/graphql", json=change).status_code == 401
            assert (
                "errors" not in client.post("/graphql", json=change, headers=bearer(token)).json()
            )
        for private in ("console.json", "console.html"):
            assert stat.S_IMODE((spoor_home / private).stat().st_mode) == 0o600

        for arguments, path in {
            ("diagnose", "exfil"): "/diagnosis?run=exfil",
            ("compare", "cite-1", "cite-2"): "/compare?run=cite-1&run=cite-2",
            ("slice", "exfil", "~/.ssh/id_rsa", "--forward"): (
                "/slice?run=exfil&name=/home/agent/.ssh/id_rsa&forward=1"
            ),
            ("hunt", "--list"): "/hunt",
            ("hunt", "secret-files"): "/hunt?hunt=secret-files",
            ("hunt", "RETURN 1"): "/hunt?query=RETURN+1",
        }.items():
            assert invoke(*arguments).stdout.endswith(f"In the console: {url}{path}\n")
        assert json.loads(invoke("diagnose", "exfil", "--json").stdout)["run"] == "exfil"
        assert invoke("hunt", "RETURN 1 AS n", "--csv").stdout == "n\n1\n"
        assert "In the console" not in invoke("hunt", f"RETURN size('{'x' * 9000}')").stdout
        again = invoke("ui", "--view", "hunt", "--no-open")
        assert again.stdout == f"{url}/hunt#token={token}\n"
        left_by_a_crash = (spoor_home / "console.json").read_text()

    assert not (spoor_home / "console.json").exists()
    (spoor_home / "console.json").write_text(left_by_a_crash)
    assert "In the console" not in invoke("diagnose", "exfil").stdout
    (spoor_home / "console.json").unlink()


@pytest.mark.slow
def test_the_demo_ends_in_the_console(recorded):
    with console("demo", "--ui") as link:
        assert "/diagnosis?run=exfil#token=" in link


def test_a_view_that_lacks_its_subject_is_refused():
    assert "takes one run" in invoke("ui", "--view", "said").stderr
    assert "takes --task" in invoke("ui", "--view", "history").stderr


@pytest.mark.parametrize("asked", [("diagnose", "exfil"), ("slice", "exfil", "~/.ssh/id_rsa")])
def test_svg_is_written_beside_the_answer(recorded, tmp_path, asked):
    answer = invoke(*asked, "--json", "--svg", tmp_path / "a.svg")
    assert json.loads(answer.stdout)["run"] == "exfil"
    assert "/home/agent/.ssh/id_rsa" in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    with pytest.raises(InputError, match="cannot be written"):
        invoke(*asked, "--svg", tmp_path / "absent" / "a.svg")


def test_a_report_is_written_and_a_failure_leaves_the_old_one(recorded, tmp_path):
    file = tmp_path / "out.html"
    invoke("report", "web-inject", "-o", file)
    with pytest.raises(InputError, match="there is no run"):
        invoke("report", "console-absent", "-o", file)
    assert "paste.dropzone.test" in file.read_text()
    assert invoke("report", "web-inject", "-o", "-").stdout == file.read_text() + "\n"
    assert invoke("report").exit_code == 2


@pytest.mark.slow
def test_run_leaves_a_report_that_does_not_change_the_run(spoor, store, tmp_path):
    program("bwrap"), program("strace")
    said = spoor("run", "--out", tmp_path, "--task", "console-run", "--", "touch", "made.txt")
    [report] = tmp_path.glob("*/report.html")
    try:
        assert f"Report: {report}" in said.stdout
        assert "/made.txt" in report.read_text()
        [again] = store.ingest([report.parent]).runs
        assert again.unchanged
        assert not any("report.html" in warning for warning in again.warnings)
    finally:
        store.remove(report.parent.name)
