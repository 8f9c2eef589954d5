"""The ways in which a server ends without being told to."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import neo4j
import pytest

from agentspoor.core.errors import EnvironmentFault
from agentspoor.graph.database import Database
from agentspoor.graph.server.instance import Instance
from agentspoor.graph.server.managed import ManagedServer
from support import lacking, program
from support.servers import alive, change, eventually, value

pytestmark = pytest.mark.slow


@pytest.fixture
def server(tmp_path):
    managed = ManagedServer(Instance(tmp_path / "neo4j"))
    yield managed
    managed.stop()


def test_an_idle_server_retires_only_after_its_last_client(server, monkeypatch):
    monkeypatch.setenv("SPOOR_DB_IDLE", "1")
    with Database.connect(server) as database:
        state, endpoint = server.state(), database.endpoint
        database.driver.close()  # a client with no open connection still counts
        time.sleep(2)
        assert server.state() == state
        shell = neo4j.GraphDatabase.driver(endpoint.uri, auth=("neo4j", endpoint.password))
        shell.verify_connectivity()
    with shell:
        time.sleep(2)
        assert server.state() == state
    eventually(lambda: not alive(state.pid))
    assert server.state() is None


def test_running_out_of_memory_is_named_and_a_deleted_home_ends_the_server(server, monkeypatch):
    monkeypatch.setenv("SPOOR_DB_HEAP", "300m")
    attempts = []

    def run(query):
        def work(tx):
            attempts.append(query)
            tx.run(query).consume()

        return work

    with Database.connect(server) as database:
        too_large = (
            "WITH reduce(s = 'x', i IN range(1, 20) | s + s) AS megabyte"
            " UNWIND range(1, 1000) AS i CREATE (:N {text: megabyte + i})"
        )
        untracked = "RETURN size(reduce(s = 'x', i IN range(1, 29) | s + s))"
        for query in (too_large, untracked):
            with pytest.raises(EnvironmentFault, match=r"out of memory.*SPOOR_DB_HEAP"):
                database.write(run(query))
        assert attempts == [too_large, untracked]
        assert value(database, "MATCH (n) RETURN count(n)") == 0
        pid = server.state().pid
        shutil.rmtree(server.instance.folder)
        eventually(lambda: not alive(pid))
    assert not server.instance.folder.exists()


def fill_the_disk(folder):
    """Runs in a mount namespace, where `folder` is a small disk."""
    server = ManagedServer(Instance(folder / "neo4j"))
    try:
        with Database.connect(server) as database:
            change(database, "CREATE (:Before)")
            (folder / "ballast").write_bytes(bytes(shutil.disk_usage(folder).free - 2**20))
            with pytest.raises(EnvironmentFault, match="disk is full"):
                change(database, "CREATE (:Lost {text: $text})", text="x" * 2**22)
            (folder / "ballast").unlink()
            change(database, "CREATE (:After)")
            labels = value(database, "MATCH (n) RETURN collect(labels(n)[0])")
            assert sorted(labels) == ["After", "Before"]
    finally:
        server.stop()


def test_a_full_disk_is_named_and_the_server_heals_once_there_is_room(tmp_path):
    mount = 'mount -t tmpfs -o size=200m small "$0" && exec "$@"'
    inside = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    if subprocess.run([*inside, "true"], capture_output=True).returncode:
        lacking("needs a mount namespace")
    tests = Path(__file__).parents[2]
    code = "from graph.server.test_endings import *; fill_the_disk(Path(sys.argv[1]))"
    subprocess.run([*inside, sys.executable, "-c", code, tmp_path], cwd=tests, check=True)
