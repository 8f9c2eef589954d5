"""An external server: Cypher, routing, TLS, and many clients at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from neo4j.exceptions import ClientError

import faults
from agentspoor.core.errors import EnvironmentFault
from agentspoor.core.store_format import FORMAT
from agentspoor.graph.database import FREE_ATTEMPTS, Database
from agentspoor.graph.format import prepare
from agentspoor.graph.procedures import FOLDER, call
from agentspoor.queries.hunts.hunt import hunt
from support.servers import change, value

COUNT = "MATCH (n:Probe) RETURN count(n)"


def test_clients_that_meet_an_empty_database_together_all_get_a_store(external):
    database = external.database
    change(database, "MATCH (n) DETACH DELETE n")
    for index in ("run_task", "file_id", "process_id", "pipe_id"):
        change(database, f"DROP INDEX spoor_{index}")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(prepare, [database] * 6))
    assert database.read(lambda tx: call(tx, "store/format")) == [{"format": FORMAT}]


@pytest.mark.slow
def test_every_cypher_file_compiles(external, lts):
    def objection(path):
        try:
            external.database.write(lambda tx: tx.run(f"EXPLAIN {path.read_text()}").consume())
        except ClientError as error:
            return f"{path.name}: {error.message}"

    paths = sorted(FOLDER.rglob("*.cypher"))
    assert len(paths) > 50
    with ThreadPoolExecutor(2) as pool:
        assert list(filter(None, pool.map(objection, paths))) == []


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_tls_takes_only_a_trusted_certificate_unless_told_otherwise(
    new_store, lts, monkeypatch, scheme
):
    assert new_store(f"{scheme}+ssc").database.driver.encrypted
    with pytest.raises(EnvironmentFault, match="certificate"):
        new_store(f"{scheme}+s")
    monkeypatch.setenv("SSL_CERT_FILE", str(lts.certificate))
    assert new_store(f"{scheme}+s").runs().runs == []


def test_bookmarks_move_only_with_commits(new_store):
    database = new_store("neo4j").database
    before = database.bookmarks()
    assert value(database, COUNT) == 0
    database.rehearse(lambda tx: tx.run("CREATE (:Probe)").consume())
    assert database.bookmarks() == before
    change(database, "CREATE (:Probe)")
    assert database.bookmarks().isdisjoint(before)


@pytest.mark.parametrize("fails", [False, True])
def test_a_read_that_a_commit_overlapped_runs_again(external, fails):
    attempts = []

    def work(tx):
        first = tx.run(COUNT).single()[0]
        if not attempts:
            change(other, "CREATE (:Probe)")
        attempts.append((first, tx.run(COUNT).single()[0]))
        if fails and len(set(attempts[-1])) > 1:
            tx.run("RETURN 1 / 0").consume()
        return attempts[-1]

    with Database.connect() as other:
        assert external.database.read(work) == (1, 1)
    assert attempts == [(0, 1), (1, 1)]


def test_a_hunt_runs_again_too(external, monkeypatch):
    monkeypatch.setattr("agentspoor.graph.database.STALE_SECONDS", 3600)
    with Database.connect() as other:
        change(other, "CREATE (:Probe)")
    assert hunt(external, COUNT).rows == [[1]]


def test_a_read_that_is_always_overtaken_makes_writers_wait(external, leak):
    external.ingest([leak()])
    writes = []

    def work(tx):
        first = tx.run("MATCH (r:Run) RETURN r.tags").single()[0]
        writes.append(pool.submit(external.tag, "leak", [f"tag-{len(writes)}"]))
        if len(writes) <= FREE_ATTEMPTS:
            writes[-1].result()
        else:
            with pytest.raises(TimeoutError):
                writes[-1].result(1)
        return first, tx.run("MATCH (r:Run) RETURN r.tags").single()[0]

    with ThreadPoolExecutor(1) as pool:
        first, second = external.database.read(work)
    assert first == second == ["tag-0", "tag-1"]
    assert external.annotations("leak").tags == ["tag-0", "tag-1", "tag-2"]


@pytest.mark.slow
def test_four_loaders_a_removal_and_fifty_clients_of_two_servers(new_store, lts):
    store = new_store("neo4j+ssc")
    assert faults.crowd(store, runs_each=1) >= 50
    assert value(store.database, "MATCH (task:Task) RETURN count(task)") == 1
