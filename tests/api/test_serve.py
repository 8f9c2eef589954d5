"""The contract of `spoor serve`."""

import os
import re
import subprocess
import sys

import pytest

from support.api import Api, statuses_around_a_pause


def test_it_prints_its_url_answers_and_stops_cleanly(recorded, spoor):
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_TOKEN")}
    command = [sys.executable, "-P", "-m", "agentspoor.cli", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as server:
        try:
            url = server.stdout.readline().strip()
            port = re.fullmatch(r"http://127\.0\.0\.1:(\d+)", url)[1]
            token = server.stderr.readline().split()[-1]
            api = Api(url)
            with api.http:
                assert api.ask('{ run(id: "exfil") { id } }', token) == {"run": {"id": "exfil"}}
                assert api.post("{ __typename }", None).status_code == 401
            taken = spoor("serve", "--port", port, check=False)
        finally:
            server.terminate()
        assert (server.wait(), server.stderr.read()) == (0, "")
    assert (taken.returncode, taken.stdout) == (3, "")
    assert f"port {port}: address already in use" in taken.stderr


def test_the_tokens_come_from_the_environment(spoor):
    done = spoor("serve", env={"SPOOR_TOKEN": "same", "SPOOR_WRITE_TOKEN": "same"}, check=False)
    assert done.returncode == 2
    assert "must differ" in done.stderr


@pytest.mark.slow
def test_an_idle_connection_outlasts_the_time_that_clients_keep_one(api):
    assert statuses_around_a_pause(api.http.base_url, "GET", "/health") == (200, 200)
