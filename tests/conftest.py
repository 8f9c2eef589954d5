"""One temporary home and one real Neo4j for the whole suite.

SPOOR_TEST_HOME names a home to use instead, whose server stays up for the next run.
SPOOR_TEST_NEO4J_URI and SPOOR_TEST_NEO4J_PASSWORD name an external server that tests may overwrite.
"""

import fcntl
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import pytest
from xdist.scheduler import LoadScopeScheduling

from agentspoor.graph.database import Database
from agentspoor.graph.server import jars
from agentspoor.graph.server.instance import VERSION
from agentspoor.graph.server.managed import ManagedServer
from agentspoor.ingest.evidence.store import EvidenceStore
from agentspoor.store.store import Store
from support.servers import QUICK_COMPILER, THRIFTY
from support.stores import load_captures, load_recorded
from support.tiers import TIERS, tier_of

NEO4J_VARIABLES = ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE")
FAMILIES = [
    ("tests/api/", "tests/cli/", "tests/cypher/", "tests/queries/"),
    ("tests/store/upkeep/",),
]


def pytest_configure():
    """No test may reach the user's own server."""
    for name in NEO4J_VARIABLES:
        os.environ.pop(name, None)
        if value := os.environ.get(f"SPOOR_TEST_{name}"):
            os.environ[name] = value


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Long modules come early and quick ones last, so that the workers finish together.

    Those that wipe the suite's server come first, while it has no runs to load again.
    """
    ranks = {}
    for item in items:
        rank = len(TIERS) if "new_store" in item.fixturenames else TIERS.index(tier_of(item))
        ranks[item.path] = max(rank, ranks.get(item.path, 0))
    items.sort(key=lambda item: -ranks[item.path])


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    return ByModuleOrFamily(config, log)


class ByModuleOrFamily(LoadScopeScheduling):
    """Each server takes a minute to plan the procedures and load the captures. So the modules that
    need them all go to one worker, and those that wipe a server go to one as well.
    """

    def _split_scope(self, nodeid):
        for family in FAMILIES:
            if nodeid.startswith(family):
                return family[0]
        return nodeid.partition("::")[0]


@pytest.fixture(scope="session", autouse=True)
def spoor_home(tmp_path_factory):
    """In force for every test, so that none can reach the user's own store."""
    kept = os.environ.get("SPOOR_TEST_HOME")
    home = Path(kept).expanduser().absolute() if kept else tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPOOR_HOME", str(home))
        patch.setenv("SPOOR_DB_JAVA_OPTIONS", QUICK_COMPILER)
        server = ManagedServer()
        yield home
        if not kept:
            server.stop()
            shutil.rmtree(home, ignore_errors=True)


@pytest.fixture(scope="session")
def no_training(request):
    """Training Java's start-up cache takes two minutes of CPU. Only the slow tier repays that."""
    folder = jars.library(VERSION).parent
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "training.lock").open("ab") as file:
        if all(tier_of(item) != "slow" for item in request.session.items):
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        yield


@pytest.fixture(scope="session")
def database(spoor_home, no_training):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPOOR_DB_JAVA_OPTIONS", " ".join(THRIFTY))
        connected = Database.connect()
    with connected:
        yield connected


@pytest.fixture(scope="session")
def spoor(spoor_home):
    """Runs the real command. In `env`, None unsets a variable; other options go to `run`."""

    def run(*arguments, env=None, check=True, timeout=600, **options):
        variables = {**os.environ, **(env or {})}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(
            [sys.executable, "-P", "-m", "agentspoor.cli", *map(str, arguments)],
            env={name: str(value) for name, value in variables.items() if value is not None},
            capture_output=True,
            text=True,
            timeout=timeout,
            **options,
        )
        if check and done.returncode:
            pytest.fail(f"spoor {arguments} ended with status {done.returncode}:\n{done.stderr}")
        return done

    return run


@pytest.fixture(scope="session")
def store(database, spoor_home):
    """The suite's one store. Tests share it, so each gives its runs and tasks names of its own."""
    return Store(database, EvidenceStore(spoor_home / "evidence"))


@pytest.fixture(scope="session")
def recorded(store):
    """The store, holding at least the demo runs: exfil, cite-1 to 3, plant-1 and 2, web-inject."""
    return load_recorded(store)


@pytest.fixture(scope="session")
def captured(store):
    """The store, holding every shared capture."""
    return load_captures(store)


@pytest.fixture
def load(store, tmp_path):
    """Saves a Trace as a run and loads it. Returns its id; the run is removed after the test."""
    loaded = []

    def load_trace(trace, name=None, **manifest):
        folder = trace.save(tmp_path / (name or f"trace-{uuid.uuid4().hex[:8]}"), **manifest)
        loaded.extend(run.run for run in store.ingest([folder]).runs)
        return loaded[-1]

    yield load_trace
    store.remove(*(run for run in set(loaded) if store.evidence.record(run)))
