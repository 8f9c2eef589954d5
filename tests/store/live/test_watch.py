"""The real command, with the real store and a server that is another process than the watch."""

import gzip
import json
import select
import socket
import socketserver
import threading
import uuid
from contextlib import contextmanager, suppress
from importlib.resources import files
from urllib.parse import urlsplit

import httpx
import pytest
from click.testing import CliRunner
from websockets.sync.client import connect

from agentspoor.cli.commands.watch import command
from agentspoor.core.errors import EnvironmentFault, InputError
from agentspoor.store.watch_places import WatchPlaces
from support.api import READ, bearer, serving
from support.falco import alert
from support.live import append, until, watcher
from support.traces import Trace

KEY = "/home/agent/.ssh/id_rsa"
GRAPH = """
MATCH (:Run {id: $run})-[:CONTAINS]->(a)-[edge]->(b)
RETURN a.seq, a.name, type(edge), edge.count, edge.evidence, b.seq, b.name
"""


@pytest.fixture
def run(store):
    name = f"watch-{uuid.uuid4().hex[:8]}"
    yield name
    store.remove(*(each for each in (name, f"{name}-files") if store.evidence.record(each)))


def summary(store, run):
    return next((each for each in store.runs().runs if each.run == run), None)


def graph(store, run):
    found = store.database.read(lambda tx: tx.run(GRAPH, run=run).values())
    return sorted(found, key=str)


@contextmanager
def subscription(api, arguments):
    """Yields an iterator over the pushed alerts."""
    url = f"{api.url.replace('http', 'ws')}/graphql"
    query = (
        f"subscription {{ alerts({arguments}) {{ number origin object severity provisional }} }}"
    )

    def pushed():
        while (message := json.loads(link.recv(180)))["type"] != "complete":
            yield message["payload"]["data"]["alerts"]

    with connect(url, subprotocols=["graphql-transport-ws"], proxy=None) as link:
        link.send(json.dumps({"type": "connection_init", "payload": bearer(READ)}))
        assert json.loads(link.recv(60))["type"] == "connection_ack"
        link.send(json.dumps({"type": "subscribe", "id": "1", "payload": {"query": query}}))
        yield pushed()


@pytest.mark.slow
def test_a_run_is_live_outlasts_a_kill_and_ends_as_its_files_would_load(store, run, tmp_path):
    demo, logs = files("agentspoor.cli") / "demo" / "exfil", tmp_path / "logs"
    logs.mkdir()
    whole = {
        name: gzip.decompress((demo / f"{name}.gz").read_bytes())
        for name in ("audit.log", "net.pcap", "rollout.jsonl")
    }
    (logs / "run.json").write_text(
        json.dumps(json.loads((demo / "run.json").read_text()) | {"task": run})
    )
    audit = whole["audit.log"]
    early, late = len(audit) // 10, audit.index(b'name=".ssh/id_rsa"') + 20_000
    append(logs / "audit.log", audit[:early])
    append(logs / "net.pcap", whole["net.pcap"][:24])

    with serving(store) as api, subscription(api, f'run: "{run}"') as pushed:
        with watcher(tmp_path, logs, "--run", run):
            first = until(lambda: summary(store, run))
            assert first.live
            assert api.ask(f'{{ run(id: "{run}") {{ live }} }}') == {"run": {"live": True}}
            with pytest.raises(InputError, match="is being watched"):
                store.remove(run)
            append(logs / "audit.log", audit[early:late])
            quick = {"number": 1, "origin": "rule", "object": KEY, "severity": "high"}
            assert next(pushed) == quick | {"provisional": True}
        append(logs / "audit.log", audit[late : late + 1000])
        (logs / "audit.log").rename(logs / "audit.log.1")
        append(logs / "audit.log", audit[late + 1000 :])
        for name in ("net.pcap", "rollout.jsonl"):
            (logs / name).write_bytes(whole[name])
        with watcher(tmp_path, logs, "--run", run, "--json") as again:
            status, output = again.finish()
        assert status == 0
        later = list(pushed)
        assert [each["number"] for each in later] == [2, 3]
        assert {(each["object"], each["severity"]) for each in later} == {
            (KEY, "critical"),
            ("stats.collector.test", "critical"),
        }
        with subscription(api, f'run: "{run}", after: 2') as resumed:
            assert list(resumed) == later[1:]

    (logs / "audit.log.1").unlink()
    (logs / "audit.log").write_bytes(audit)
    [loaded] = store.ingest([logs], run=f"{run}-files").runs
    assert json.loads(output)["runs"] == [loaded.model_dump() | {"run": run}]
    assert first.events < loaded.events
    assert graph(store, run) == graph(store, loaded.run) != []
    assert store.evidence.record(run).files == store.evidence.record(loaded.run).files
    assert not summary(store, run).live
    assert not WatchPlaces(store.evidence, run).spool.exists()


class Relay(socketserver.ThreadingTCPServer):
    """Stands before the suite's one database, which thus can be down for the watch alone."""

    daemon_threads = True

    def __init__(self, uri):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.up = (urlsplit(uri).hostname, urlsplit(uri).port), True

    def finish_request(self, client, _):
        with suppress(OSError), socket.create_connection(self.target) as server:
            while self.up:
                for end in select.select([client, server], [], [], 0.1)[0]:
                    if not (data := end.recv(1 << 16)):
                        return
                    (server if end is client else client).sendall(data)


@pytest.fixture
def relay(database):
    with Relay(database.endpoint.uri) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        server.env = {
            "NEO4J_URI": f"bolt://127.0.0.1:{server.server_address[1]}",
            "NEO4J_USERNAME": database.endpoint.username,
            "NEO4J_PASSWORD": database.endpoint.password,
        }
        yield server
        server.shutdown()


@pytest.mark.slow
def test_what_was_acknowledged_outlasts_the_database_and_a_kill(store, run, relay, tmp_path):
    trace = Trace()
    cat = trace.program(trace.start(None, "sh"), "cat", "/srv/secret-0", reads=["/srv/secret-0"])
    log = trace.save(tmp_path / "logs") / "trace.strace"
    options = (log, "--run", run, "--falco-http", 0, "--workspace", "/work", "--json")

    def post(watch, record, token):
        url = watch.told(r"Falco over HTTP: (http://127\.0\.0\.1:\d+)")
        how = {"auth": ("spoor", token), "trust_env": False, "verify": False, "timeout": 60}
        return httpx.post(url, json=record, **how).status_code

    with watcher(tmp_path, *options, env=relay.env) as watch:
        token = watch.told(r"Bearer (\S+)")
        assert post(watch, alert(0, **{"proc.pid": cat}), token) == 200
        until(lambda: summary(store, run))
        relay.up = False
        assert post(watch, alert(1), token) == 200
        watch.told("file=/srv/secret-1")
        watch.told("the graph is not refreshed")
        relay.up = True
        watch.told("the graph is refreshed again")
        relay.up = False
        assert (post(watch, alert(9), "wrong"), post(watch, alert(2), token)) == (401, 200)
    with watcher(tmp_path, *options, env=relay.env) as watch:
        assert [post(watch, record, token) for record in (alert(2), alert(3), {})] == [
            200,
            200,
            400,
        ]
        assert watch.finish() == (3, "")
        assert f"`spoor watch --run {run}` finishes the run" in watch.said
    assert summary(store, run).live

    assert CliRunner().invoke(command, ["--run", run], catch_exceptions=False).exit_code == 0
    question = """MATCH (:Run {id: $run})-[:CONTAINS]->(a:SensorAlert)
        OPTIONAL MATCH (p)-[:TRIGGERED]->(a) RETURN a.object, p.name ORDER BY a.object"""
    assert store.database.read(lambda tx: tx.run(question, run=run).values()) == [
        ["/srv/secret-0", "cat /srv/secret-0"],
        *([f"/srv/secret-{n}", None] for n in (1, 2, 3)),
    ]
    assert WatchPlaces(store.evidence, run).feed.read_text().count('"sensor"') == 4
    diagnosis = store.diagnose(run)
    assert "Read sensitive file" in diagnosis.terminals[0].name
    assert "An alert from Falco was dropped, as it could not be decoded (once)." in diagnosis.gaps
    assert not summary(store, run).live


def test_a_watch_goes_on_with_a_run_that_is_in_the_store(store, run, tmp_path):
    trace = Trace()
    shell = trace.start(None, "sh")
    folder = trace.save(tmp_path / run)
    store.ingest([folder])
    store.tag(run, ["kept"])
    trace.program(shell, "cat", "\x1b[2J", reads=["/home/agent/.ssh/id_\x1b[2J"])
    trace.save(folder)
    done = CliRunner().invoke(command, [str(folder), "--idle", "0"], catch_exceptions=False)
    assert "id_\\x1b[2J" in done.stdout
    assert f"{run}: loaded, 5 events, 1 alert" in done.stdout
    assert summary(store, run).tags == ["kept"]
    assert store.evidence.record(run).superseded == []
    store.remove(run)
    assert not WatchPlaces(store.evidence, run).kept.exists()


def test_a_named_file_that_never_becomes_a_log(store, tmp_path):
    (tmp_path / "notes.txt").write_text("no log\n")
    with pytest.raises(InputError, match=r"notes\.txt: not a format"):
        command([str(tmp_path / "notes.txt"), "--idle", "0"], standalone_mode=False)


def test_a_mistake_begins_no_run(store, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        mistakes = {
            "nothing to watch": [],
            "neither it nor its folder": [tmp_path / "no/log"],
            "needs --falco-ca": ["--falco-grpc", "127.0.0.1:1"],
            "give a key of run.json": [tmp_path, "--set", "colour=1"],
            "in use. See --otlp-grpc": ["--otlp-grpc", taken.getsockname()[1]],
        }
        for cause, arguments in mistakes.items():
            with pytest.raises((InputError, EnvironmentFault), match=cause):
                command(["--run", "watch-mistake", *map(str, arguments)], standalone_mode=False)
    assert not WatchPlaces(store.evidence, "watch-mistake").kept.exists()
