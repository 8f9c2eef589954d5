"""Analyzers, readers, rules and hunts that were written for a release give what they gave there."""

import json
import sys

import pytest

from . import pins, plugins
from .losses import lost


@pytest.fixture(scope="module", params=pins.RELEASES, ids=lambda path: path.name)
def results(request, database, tmp_path_factory):
    """Then and now. A home of its own keeps these rules from the other tests of the same server."""
    server = database.endpoint
    env = plugins.furnish(request.param, tmp_path_factory.mktemp("plugins")) | {
        "NEO4J_URI": server.uri,
        "NEO4J_USERNAME": server.username,
        "NEO4J_PASSWORD": server.password,
    }
    then = json.loads((request.param / "plugins.json").read_text())
    return then, plugins.results(sys.executable, env)


@pytest.mark.parametrize(
    "part",
    [
        "example analyzers",
        "scope",
        "analyzer on alerts",
        "reader",
        "rules",
        "disabled rule",
        "saved hunt",
    ],
)
def test_it_gives_what_it_gave(results, part):
    then, now = results
    assert then[part]
    assert lost(then[part], now[part]) == []
