"""All that each release offered to programs is still offered. `pin.py` adds a release."""

import json
import subprocess
import sys

import pytest
from graphql import build_schema, find_breaking_changes

from . import internals, offer, pins
from .losses import broken

each_release = pytest.mark.parametrize("release", pins.RELEASES, ids=lambda path: path.name)


@each_release
@pytest.mark.parametrize("kind", offer.KINDS, ids=lambda kind: kind.__name__)
def test_it_is_still_offered(release, kind):
    pinned = pins.read(release / f"{kind.__name__}.txt")
    assert pinned
    assert broken(pinned, offer.describe(kind)) == []


@each_release
def test_no_graphql_client_breaks(release):
    pinned = build_schema((release / "schema.graphql").read_text())
    assert find_breaking_changes(pinned, build_schema(offer.graphql_schema())) == []


def test_every_json_answer_will_be_pinned():
    commands = offer.describe(offer.commands)
    answering = {name.removeprefix("spoor ") for name in commands if "--json" in commands[name]}
    assert answering - internals.ANSWERS.keys() == set(), "name their models in internals.py"


def module(name, *arguments):
    command = [sys.executable, "-P", "-m", f"agentspoor.{name}", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_modules_still_run():
    """`agentspoor.api.schema` gave the GraphQL schema above."""
    assert module("cli", "--help").stdout.startswith("Usage: spoor")
    assert json.loads(module("runner.kinds").stdout)["title"] == "Kind"
    assert "relock VERSION" in module("graph.server.relock").stderr
