"""Transactions, and what a user is told about an external server."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import neo4j
import pytest
from neo4j.exceptions import ClientError

from agentspoor.core.errors import EnvironmentFault
from agentspoor.graph import database as connection
from agentspoor.graph.database import Database
from agentspoor.graph.server.endpoint import Endpoint
from agentspoor.graph.server.faults import check_version
from agentspoor.graph.server.instance import LTS_VERSION, Instance
from agentspoor.graph.server.managed import ManagedServer
from support.servers import change, value

SECRET = "a-secret-word"


@pytest.fixture(scope="module")
def lts(tmp_path_factory):
    server = ManagedServer(Instance(tmp_path_factory.mktemp("lts"), LTS_VERSION))
    yield Endpoint(server.start().uri, "neo4j", server.instance.password(), None, managed=False)
    server.stop()


@pytest.fixture
def endpoint(database):
    return replace(database.endpoint, managed=False)


@pytest.fixture
def external(endpoint):
    """A pool of connections of its own."""
    with Database.connect(endpoint) as database:
        yield database
        change(database, "MATCH (t:Tally) DELETE t")


def at(port, scheme="bolt"):
    return Endpoint(f"{scheme}://127.0.0.1:{port}", "neo4j", SECRET, None, managed=False)


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_the_environment_selects_an_external_server(spoor, lts, tmp_path, scheme):
    uri = lts.uri.replace("bolt", scheme)
    env = {"NEO4J_URI": uri, "NEO4J_PASSWORD": lts.password, "SPOOR_HOME": tmp_path}
    status = json.loads(spoor("db", "status", "--json", env=env).stdout)
    assert (status["managed"], status["uri"], status["version"]) == (False, uri, LTS_VERSION)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"NEO4J_PASSWORD": SECRET}, "refused the login"),
        ({"NEO4J_PASSWORD": None}, "refused the login"),
        ({"NEO4J_DATABASE": "absent"}, "no such database"),
        ({"NEO4J_URI": f"bolt://neo4j:{SECRET}@127.0.0.1"}, "must hold no credentials"),
        ({"NEO4J_URI": "http://127.0.0.1"}, "must look like"),
        ({"NEO4J_URI": f"bolt://neo4j:{SECRET}"}, "must look like"),
    ],
)
def test_a_bad_variable_is_named_in_one_line(spoor, endpoint, variables, message):
    env = {"NEO4J_URI": endpoint.uri, "NEO4J_PASSWORD": endpoint.password} | variables
    done = spoor("db", "status", env=env, check=False)
    assert done.returncode == 3
    (line,) = done.stderr.splitlines()
    assert message in line
    assert SECRET not in line
    assert endpoint.password not in line


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_dead_address_is_given_up_without_long_pauses(monkeypatch, scheme):
    pauses = []
    monkeypatch.setattr(connection.time, "sleep", pauses.append)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(EnvironmentFault, match="cannot reach the database"):
            Database.connect(at(unused.getsockname()[1], scheme))
    assert sum(pauses) < 1


def test_a_port_that_never_answers_is_tried_once(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with pytest.raises(EnvironmentFault, match="cannot reach the database"):
            Database.connect(at(silent.getsockname()[1]))
        silent.accept()[0].close()
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()


@pytest.mark.parametrize(
    ("greeting", "message"),
    [
        (b"\0\0\4\4", "needs Neo4j 5.26"),  # Bolt 4.4
        (b"\0\0\0\0", "needs Neo4j 5.26"),  # no version in common
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "HTTP"),
    ],
)
def test_a_port_that_speaks_something_else(greeting, message):
    def greet(listener):
        with suppress(OSError):
            while True:
                with listener.accept()[0] as peer, suppress(ConnectionError):
                    peer.recv(20)
                    peer.sendall(greeting)
                    peer.recv(1000)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=greet, args=[listener], daemon=True).start()
        with pytest.raises(EnvironmentFault, match=message):
            Database.connect(at(listener.getsockname()[1]))


def test_the_oldest_version_is_5_26():
    for agent in ("Neo4j/5.26.0", "Neo4j/5.27-aura", "Neo4j/2025.01.0"):
        check_version(agent, at(1))
    for agent in ("Neo4j/5.25.1", "Neo4j/5.9.0", "Neo4j/4.4.40", "Other/9.0"):
        with pytest.raises(EnvironmentFault, match=r"needs Neo4j 5\.26"):
            check_version(agent, at(1))


def test_a_read_cannot_write_and_a_faulty_query_stays_the_callers(external):
    with pytest.raises(neo4j.exceptions.ClientError, match="read access mode"):
        value(external, "CREATE (n) RETURN n")
    with pytest.raises(neo4j.exceptions.CypherSyntaxError):
        value(external, "RETORN 1")


def test_work_that_fails_leaves_nothing(external):
    def work(tx):
        tx.run("CREATE (:Undone)").consume()
        raise KeyError

    with pytest.raises(KeyError):
        external.write(work)
    assert value(external, "MATCH (n:Undone) RETURN count(n)") == 0


def test_a_timeout_ends_a_query(external):
    endless = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN max(a + b)"
    with pytest.raises(neo4j.exceptions.ClientError, match="TransactionTimedOut"):
        external.read(lambda tx: tx.run(endless).consume(), timeout=0.2)


def test_the_loser_of_a_deadlock_runs_again(external):
    change(external, "CREATE (:Tally {id: 0, n: 0}), (:Tally {id: 1, n: 0})")
    both_hold_one, attempts = threading.Barrier(2), []

    def count_both(first):
        def work(tx):
            attempts.append(first)
            tx.run("MATCH (t:Tally {id: $id}) SET t.n = t.n + 1", id=first).consume()
            if attempts.count(first) == 1:
                both_hold_one.wait(60)
            tx.run("MATCH (t:Tally {id: $id}) SET t.n = t.n + 1", id=1 - first).consume()

        external.write(work)

    with ThreadPoolExecutor() as pool:
        list(pool.map(count_both, [0, 1]))
    assert len(attempts) > 2
    assert value(external, "MATCH (t:Tally) RETURN collect(t.n)") == [2, 2]


def test_a_closed_connection_does_not_reopen(endpoint):
    database = Database.connect(replace(endpoint, database="neo4j"))
    database.close()
    database.close()
    with pytest.raises(RuntimeError, match="closed"):
        value(database, "RETURN 1")


def test_a_failed_query_leaves_alone_the_thread_that_takes_its_connection(external):
    begun, failed = threading.Event(), threading.Event()

    def bystander(tx):
        begun.set()
        assert failed.wait(60)
        return tx.run("RETURN 1").single(strict=True)[0]

    with ThreadPoolExecutor(1) as pool:
        others = []

        def failing(tx):
            try:
                tx.run("RETURN misspelt")
            finally:
                # The pool's only connection is free again.
                others.append(pool.submit(external.write, bystander))
                assert begun.wait(60)

        try:
            with pytest.raises(ClientError, match="misspelt"):
                external.write(failing)
        finally:
            failed.set()
        assert others[0].result() == 1
