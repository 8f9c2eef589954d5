"""The rules of the tiers, tried on a small suite of its own."""

import os
import re
import subprocess
import sys

import pytest

from support import ROOT, shared, stores

SUITE = """
from contextlib import suppress

import pytest

from agentspoor.core.errors import EnvironmentFault
from agentspoor.graph import database as connection
from agentspoor.graph.server.managed import ManagedServer
from support import program

connection.CONNECT_SECONDS = 0.1

@pytest.fixture
def database(): ...

@pytest.fixture
def store(database): ...

@pytest.fixture(scope="module")
def started():
    with suppress(EnvironmentFault):
        ManagedServer().start()

def test_starts(started): ...

def test_reaches():
    with suppress(EnvironmentFault):
        connection.Database.connect()

def test_plain(): ...

def test_stored(store): ...

@pytest.mark.database
def test_marked():
    program("sh")

@pytest.mark.slow
def test_both(store):
    program("sh")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tier", "passed", "refused"),
    [
        ("quick", {"plain"}, {"starts", "reaches"}),
        ("database", {"stored"}, {"marked"}),
        ("slow", {"both"}, set()),
    ],
)
def test_a_test_is_in_one_tier_and_fails_if_it_needs_a_later_one(tmp_path, tier, passed, refused):
    (tmp_path / "test_suite.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-p", "support.tiers", "-rA", "--tier", tier]
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    env["SPOOR_HOME"] = str(tmp_path / "home")  # the suite's may have a server up already
    said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert set(re.findall(r"^(?:FAILED|ERROR) .*::test_(\w+)", said, re.MULTILINE)) == refused
    assert set(re.findall(r"^PASSED .*::test_(\w+)", said, re.MULTILINE)) - refused == passed


@pytest.mark.slow
def test_absent_shared_data_skips_for_a_user_and_fails_in_ci(tmp_path, monkeypatch):
    monkeypatch.setattr(stores, "SHARED", tmp_path)
    monkeypatch.delenv("CI", raising=False)
    with pytest.raises(pytest.skip.Exception, match="absent"):
        shared("no-such-folder")
    [placeholder] = stores.each_capture()
    assert [mark.name for mark in placeholder.marks] == ["skip"]
    monkeypatch.setenv("CI", "1")
    for ask in (lambda: shared("no-such-folder"), stores.captures):
        # A skip that was let through would skip this test.
        with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="absent") as ended:
            ask()
        assert ended.type is pytest.fail.Exception
