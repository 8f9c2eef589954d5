import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from agentspoor.core.errors import InputError
from agentspoor.graph import gate, gate_text
from agentspoor.graph.gate import Limits, QueryError, Refused
from support.servers import value

# Each would be harmless if it ran: it names only things that are the test's own, or absent.
REFUSED = {
    "CREATE (:GateProbe)": "writes",
    "MATCH (n:GateProbe) SET n.x = 1 RETURN n": "writes",
    "MATCH (n:GateProbe) DETACH DELETE n": "writes",
    "CALL () { MERGE (:GateProbe) } RETURN 1": "writes",
    "FOREACH (x IN [1] | CREATE (:GateProbe))": "writes",
    "CREATE INDEX gate_probe FOR (n:GateProbe) ON (n.x)": "schema or administration",
    "DROP CONSTRAINT gate_probe IF EXISTS": "schema or administration",
    "DROP USER gate_probe IF EXISTS": "schema or administration",
    "TERMINATE TRANSACTIONS 'neo4j-transaction-999999999'": "TERMINATE",
    "SHOW TRANSACTIONS": "SHOW",
    "show /* x */ settings": "SHOW",
    "SHOW USERS": "SHOW",
    "USE system RETURN 1": "USE",
    "CALL dbms.listConfig()": "dbms.listConfig is not an allowed",
    "CALL dbms.listConfig": "dbms.listConfig is not an allowed",
    "CALL `dbms` . /**/ `listConfig` ()": "dbms.listConfig is not an allowed",
    "RETURN [x IN [1] | COLLECT { CALL dbms.listConfig() YIELD name RETURN name }]": "listConfig",
    "RETURN plugin.run('x')": "plugin.run is not an allowed",
    "RETURN `plugin.run`('x')": "plugin.run is not an allowed",
    "RETURN 'a\\u0027 + \\u0027b'": "as the character itself",
    "CALL () { RETURN 1 AS x } IN TRANSACTIONS RETURN x": "transactions of its own",
    "RETURN 1; RETURN 2": "one statement",
    "PROFILE RETURN 1": "not plans",
    " // nothing": "empty",
    "RETURN " + "[" * 65 + "]" * 65: "nest deeper",
    "RETURN 1" + " " * 100_000: "longer than",
}


@pytest.mark.parametrize("statement", REFUSED, ids=lambda statement: statement[:50])
def test_what_does_more_than_read_is_refused_with_the_reason(database, statement):
    with pytest.raises(Refused, match=REFUSED[statement]):
        gate.query(database, statement)
    assert value(database, "MATCH (n:GateProbe) RETURN count(n)") == 0


@pytest.fixture
def csv_server():
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/rows.csv", requests
        server.shutdown()


@pytest.mark.parametrize(
    "statement",
    [
        "LOAD CSV FROM $url AS row RETURN row",
        "load // x\n csv FROM $url AS row RETURN row",
        "RETURN [x IN [1] | COLLECT { LOAD CSV FROM $url AS row RETURN row }]",
    ],
)
def test_load_csv_is_refused_by_the_gate_and_not_by_our_settings(
    database, statement, csv_server, tmp_path
):
    url, requests = csv_server
    (tmp_path / "rows.csv").write_text("a,b\n")
    for source in (url, (tmp_path / "rows.csv").as_uri()):
        with pytest.raises(Refused, match="LOAD CSV"):
            gate.query(database, statement, {"url": source})
    assert requests == []


def test_the_plan_refuses_by_itself_what_the_words_do(database, monkeypatch, tmp_path):
    monkeypatch.setattr(gate_text, "objection", lambda _: None)
    for statement, reason in {
        "LOAD CSV FROM $url AS row RETURN row": "LOAD CSV",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-999999999'": "TERMINATE",
        "SHOW SETTINGS": "SHOW",
        "SHOW USERS": "administration",
        "CALL dbms.listConfig()": "dbms.listConfig",
    }.items():
        with pytest.raises(Refused, match=reason):
            gate.query(database, statement, {"url": (tmp_path / "rows.csv").as_uri()})


@pytest.mark.parametrize(
    ("statement", "rows"),
    [
        (
            "RETURN 'CREATE (n); LOAD CSV; a.b(' AS x // SHOW USERS",
            [["CREATE (n); LOAD CSV; a.b("]],
        ),
        ("WITH {set: 1} AS call, 2 AS show RETURN call.set, show AS `load csv`;", [[1, 2]]),
        ("RETURN 'it\\'s', '\\u00e9'", [["it's", "é"]]),
        (
            "RETURN datetime.fromEpoch(0, 0), duration('P1D')",
            [["1970-01-01T00:00:00.000000000+00:00", "P1D"]],
        ),
        ("RETURN 0.0 / 0, point({x: 1, y: 2})", [["nan", {"srid": 7203, "x": 1.0, "y": 2.0}]]),
        ("CALL db.labels() YIELD label WHERE label = 'Store' RETURN label", [["Store"]]),
    ],
)
def test_reading_is_let_through(store, statement, rows):
    assert gate.query(store.database, statement).rows == rows


def test_graph_values_are_plain_and_their_ids_join_up(recorded):
    statement = "MATCH p = (:Task)<-[e:OF_TASK]-(r:Run {id: 'exfil'}) RETURN r, e, {inner: [p]}"
    [[run, edge, nested]] = gate.query(recorded.database, statement).rows
    [path] = nested["inner"]
    assert (run["element"], run["labels"], run["properties"]["id"]) == ("node", ["Run"], "exfil")
    assert (edge["element"], edge["type"], edge["from"]) == ("relationship", "OF_TASK", run["id"])
    assert [node["id"] for node in path["nodes"]] == [edge["to"], run["id"]]
    assert path["relationships"] == [edge]


@pytest.mark.parametrize(
    ("statement", "place"),
    [
        ("RETRUN 1", (1, 1)),
        ("// why\nMATCH (n)\nRETURN  m", (3, 9)),
        ("RETURN 1 AS x\r\nUNION RETURN nobody.knows()", (2, 14)),
    ],
)
def test_an_error_gives_line_and_column(database, statement, place):
    with pytest.raises(QueryError, match=f"line {place[0]}, column {place[1]}") as caught:
        gate.query(database, statement)
    assert (caught.value.line, caught.value.column) == place
    assert "EXPLAIN\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("statement", "parameters", "cause"),
    [
        ("RETURN 1 / 0", {}, "by zero"),
        ("RETURN $x", {}, "x"),
        ("RETURN $x", {"x": 2**70}, "cannot be sent"),
        ("RETURN '\udcff'", {}, "cannot be sent"),
        ("RETURN 'a' =~ $x", {"x": "("}, "(?i)regex"),
        ("RETURN reduce(x = [], i IN range(1, 300) | [x])", {}, "nests too deeply"),
    ],
)
def test_a_failing_query_is_bad_input(database, statement, parameters, cause):
    with pytest.raises(InputError, match=cause):
        gate.query(database, statement, parameters)
    assert gate.query(database, "RETURN 1").rows == [[1]]


def test_rows_and_bytes_are_capped_and_the_cap_is_named(database):
    def numbers(count, **limits):
        statement = "UNWIND range(1, $count) AS x RETURN x"
        return gate.query(database, statement, {"count": count}, Limits(**limits))[1:]

    assert numbers(2, rows=2) == ([[1], [2]], None)
    assert numbers(10**9, rows=2) == ([[1], [2]], "rows")
    assert numbers(10**9, bytes=10) == ([[1], [2], [3]], "bytes")


def test_time_is_capped(database):
    endless = "UNWIND range(1, 1000000000) AS x MATCH (s:Store) WHERE s.format = -x RETURN count(*)"
    with pytest.raises(QueryError, match="time limit"):
        gate.query(database, endless, limits=Limits(seconds=0.2))


def test_the_client_stops_waiting_for_a_server_that_overlooks_the_limit(monkeypatch):
    monkeypatch.setattr(gate, "GRACE_SECONDS", 0)
    began, released = threading.Event(), threading.Event()
    began.set()
    with pytest.raises(QueryError, match="time limit"):
        gate._within(Limits(seconds=0.01), began, released.wait)
    released.set()


def test_after_a_query_exhausts_memory_the_next_works_and_nothing_is_lost(recorded):
    # The server counts the one string anew for each row, so its limit is met at little real cost.
    greedy = """WITH reduce(s = 'x', i IN range(1, 22) | s + s) AS big
                UNWIND range(1, 100000) AS i RETURN size(collect([big, i]))"""
    before = recorded.star("exfil")
    with pytest.raises(QueryError, match="too much memory"):
        gate.query(recorded.database, greedy)
    assert recorded.star("exfil") == before


def test_a_statement_is_checked_inside_a_write_transaction_which_goes_on(database):
    def work(tx):
        with pytest.raises(Refused, match="writes"):
            gate.query_in(tx, "CREATE (:GateProbe)")
        gate.check(tx, "RETURN 1 / $zero", {"zero": 0})
        return gate.query_in(tx, "MATCH (n:GateProbe) RETURN count(n)").rows

    assert database.write(work) == [[0]]


def test_a_query_that_a_commit_overlaps_is_simply_run_again(database, monkeypatch):
    fetch, tries = gate._fetch, []

    def overlapped(*arguments):
        tries.append(fetch(*arguments))
        if len(tries) == 1:
            database.write(lambda tx: tx.run("CREATE (n:GateProbe) RETURN n").consume())
            database.write(lambda tx: tx.run("MATCH (n:GateProbe) DELETE n").consume())
        return tries[-1]

    monkeypatch.setattr(gate, "_fetch", overlapped)
    assert gate.query(database, "RETURN 1").rows == [[1]]
    assert len(tries) > 1
