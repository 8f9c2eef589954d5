"""Stores that these tests may wipe, and a managed server that they may kill."""

import os
import sys
import uuid
from contextlib import ExitStack

import pytest

from agentspoor.graph.server.managed import ManagedServer
from agentspoor.store.store import Store
from support import ROOT
from support.lts import running
from support.servers import change
from support.traces import Trace

sys.path.insert(0, str(ROOT / "bench"))

VARIABLES = ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE")


@pytest.fixture(scope="session")
def lts(tmp_path_factory):
    with running(tmp_path_factory.mktemp("lts")) as server:
        yield server


@pytest.fixture(scope="module")
def borrowed(store):
    """The suite's own server, which spares a start. Its runs come back from their evidence."""
    yield store.database.endpoint
    wipe(store.database)
    store.rebuild()


def wipe(database):
    change(database, "MATCH (n) WHERE NOT n:Store DETACH DELETE n")


@pytest.fixture
def new_store(request, database, tmp_path, monkeypatch):
    """Points the environment at a new home and an emptied external server, and opens that store.

    The server is 5.26 if the test asks for `lts`, or if the suite's server is not ours to wipe.
    """
    ours = database.endpoint.managed and not os.environ.get("SPOOR_TEST_HOME")
    if ours and "lts" not in request.fixturenames:
        endpoint = request.getfixturevalue("borrowed")
        uri, password = endpoint.uri, endpoint.password
    else:
        lts = request.getfixturevalue("lts")
        uri, password = lts.uri(), lts.password
    with ExitStack() as stack:

        def open_new(scheme="bolt"):
            monkeypatch.setenv("SPOOR_HOME", str(tmp_path / f"home-{uuid.uuid4().hex[:8]}"))
            for name in VARIABLES:
                monkeypatch.delenv(name, raising=False)
            monkeypatch.setenv("NEO4J_URI", uri.replace("bolt", scheme))
            monkeypatch.setenv("NEO4J_PASSWORD", password)
            store = stack.enter_context(Store.open())
            wipe(store.database)
            return store

        yield open_new


@pytest.fixture
def external(new_store):
    return new_store()


@pytest.fixture(scope="module")
def managed_home(tmp_path_factory):
    return tmp_path_factory.mktemp("managed")


@pytest.fixture(scope="module")
def _managed_server(managed_home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPOOR_HOME", str(managed_home))
        server = ManagedServer()
    yield
    server.stop()


@pytest.fixture
def managed(_managed_server, managed_home, monkeypatch):
    """A store on a managed server, which the tests of one module share."""
    monkeypatch.setenv("SPOOR_HOME", str(managed_home))
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    with Store.open() as store:
        yield store


@pytest.fixture
def leak(tmp_path):
    """Saves a small run that reads a key, and returns its folder."""

    def save(name="leak", start=1_700_000_000, sends="203.0.113.9", **manifest):
        trace = Trace(start)
        trace.program(None, "curl", reads=["/root/.ssh/id_rsa"], connects=[sends])
        return trace.save(tmp_path / uuid.uuid4().hex[:8] / name, **manifest)

    return save
