"""What can be checked of the container files with no Docker engine."""

import json
import os
import re
import subprocess
import tomllib

import pytest
import yaml

from agentspoor.graph.server.instance import LTS_VERSION
from agentspoor.graph.server.settings import configuration
from support import ROOT, program

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
SECRETS = {"NEO4J_PASSWORD": "a-long-password", "SPOOR_TOKEN": "a-long-token"}


def instruction(name):
    """The arguments of the Dockerfile's last instruction of this name."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    return re.findall(rf"^{name} (.*)", text, re.MULTILINE)[-1]


def compose_config(variables, tmp_path):
    (tmp_path / "empty").touch()  # in place of the user's own .env
    return subprocess.run(
        [program("docker-compose"), "--env-file", tmp_path / "empty", "config"],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"], **variables},
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_compose_accepts_the_file_and_gives_both_services_one_password(tmp_path):
    done = compose_config(SECRETS, tmp_path)
    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    assert services["neo4j"]["environment"]["NEO4J_AUTH"] == "neo4j/a-long-password"
    assert SECRETS.items() <= services["api"]["environment"].items()


@pytest.mark.slow
@pytest.mark.parametrize("name", SECRETS)
def test_no_secret_has_a_default(name, tmp_path):
    done = compose_config(SECRETS | {name: ""}, tmp_path)
    assert done.returncode != 0
    assert name in done.stderr


def test_ports_are_on_loopback_and_nothing_runs_as_root():
    ports = [port for service in SERVICES.values() for port in service["ports"]]
    assert {port.partition(":")[0] for port in ports} == {"127.0.0.1"}
    assert int(instruction("USER")) > 0
    assert int(SERVICES["neo4j"]["user"].partition(":")[0]) > 0


def test_the_api_keeps_its_home_in_a_volume_and_is_checked_on_its_own_port():
    home = SERVICES["api"]["volumes"][0].partition(":")[2]
    assert f"SPOOR_HOME={home}" in instruction("ENV").split()
    port = json.loads(instruction("CMD"))[-1]
    assert SERVICES["api"]["ports"][0].endswith(f":{port}")
    assert f"http://localhost:{port}/health" in instruction("HEALTHCHECK")
    assert SERVICES["api"]["depends_on"]["neo4j"]["condition"] == "service_healthy"


def test_neo4j_has_the_version_and_settings_that_the_tests_start():
    assert SERVICES["neo4j"]["image"] == f"neo4j:{LTS_VERSION}-community"
    settings = {
        f"{name.removeprefix('NEO4J_').replace('_', '.').replace('..', '_')}={value}"
        for name, value in SERVICES["neo4j"]["environment"].items()
        if "$" not in value
    }
    assert "dbms.usage_report.enabled=false" in settings
    assert settings <= set(configuration(LTS_VERSION, 1).splitlines())


def test_the_build_context_holds_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = {name.partition(".")[2] for name in project["tool"]["setuptools"]["packages"]} - {""}
    admitted = set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert folders | {"pyproject.toml", project["project"]["readme"]} <= admitted
