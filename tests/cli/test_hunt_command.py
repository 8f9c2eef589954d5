import csv
import gzip
import json
import re

import neo4j
import pytest
from click.testing import CliRunner

from agentspoor.cli import main
from agentspoor.graph import gate, schema
from agentspoor.queries.hunts.schema import graph_schema, markdown
from support import ROOT


@pytest.fixture
def run(store):
    def invoke(*arguments, **options):
        arguments = list(map(str, arguments))
        return CliRunner().invoke(main.spoor, arguments, catch_exceptions=False, **options)

    return invoke


def test_a_query_comes_as_text_a_file_or_standard_input(run, tmp_path):
    query = "RETURN $n / 2 AS half"
    (tmp_path / "q.cypher.gz").write_bytes(
        gzip.compress(f"\ufeff// Half?\r\n{query};\r\n".encode())
    )
    for given in (query, tmp_path / "q.cypher.gz", "-"):
        answer = json.loads(run("hunt", given, "-p", "n=8", "--json", input=query).stdout)
        assert (answer["columns"], answer["rows"], answer["truncated"]) == (["half"], [[4]], False)


def test_parameters_take_the_type_that_is_meant(run):
    query = '// Q?\n// $t: (default: "")\n// $l: (default: [])\nRETURN $t, $l, $hash, $json, $run'
    given = ["t=5", "l=80,x", "hash=12e45", 'json={"a": [1]}', "run=7"]
    answer = json.loads(run("hunt", query, "--json", *(f"-p{each}" for each in given)).stdout)
    assert answer["rows"] == [["5", [80, "x"], "12e45", {"a": [1]}, "7"]]


def test_cells_that_a_spreadsheet_or_terminal_would_run_stay_text(run):
    cells = ["=1+1", " +1", "-1", "@x", "\t=1", "a;=1", 'a,"b"\n', "\x1b[2J[red]", -1]
    arguments = "hunt", "UNWIND $cells AS x RETURN x AS `=x`", f"-pcells={json.dumps(cells)}"
    assert [row[0] for row in csv.reader(run(*arguments, "--csv").stdout.splitlines())] == [
        *("'=x", "'=1+1", "' +1", "'-1", "'@x", "\\t=1", "a;'=1", 'a,"b"\\n', "\\x1b[2J[red]", "-1")
    ]
    assert "\\x1b[2J[red]" in run(*arguments).stdout


def test_truncation_is_stated_in_every_format(run):
    for flags in ([], ["--csv"], ["--json"]):
        done = run("hunt", "UNWIND range(1, 9) AS x RETURN x", "--limit", 2, *flags)
        assert "truncated after 2 rows" in done.stderr
    assert json.loads(done.stdout)["truncated_by"] == "rows"


def test_a_table_names_nodes_and_paths(run, recorded):
    output = run("hunt", "MATCH p = (:Task)<-[:OF_TASK]-(:Run {id: 'exfil'}) RETURN p").stdout
    assert "cite <-OF_TASK- exfil" in output
    assert "Who reached for root?" in run("hunt", "--list").stdout
    assert "MATCH (run:Run)" in run("hunt", "open-ports", "--show").stdout


def test_a_refused_query_ends_with_status_2(spoor, store):
    done = spoor("hunt", "CREATE (:GateProbe)", check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("spoor: the query is refused: it writes")


def test_the_schema_is_printed_and_its_page_is_current(run):
    listed = json.loads(run("schema", "--json").stdout)
    assert [each["label"] for each in listed["labels"]] == [n.label for n in schema.NODE_TYPES]
    assert "(:Connection)-[:TO]->(:Host)" in run("schema").stdout
    assert "pids come round again" in run("schema", "process").stdout
    page = (ROOT / "docs" / "schema.md").read_text()
    assert page == markdown(graph_schema()), "run `spoor schema --markdown > docs/schema.md`"


def test_db_connect_tells_enough_to_connect_and_the_password_only_when_asked(run, database):
    if not database.endpoint.managed:
        pytest.skip("an external server's password is never printed")
    told = json.loads(run("db", "connect", "--password", "--json").stdout)
    with neo4j.GraphDatabase.driver(told["uri"], auth=(told["username"], told["password"])) as own:
        assert own.execute_query("MATCH (s:Store) RETURN s.id").records[0][0] == "spoor"
    assert told["password"] not in run("db", "connect").output


def test_the_queries_in_the_manual_find_something(recorded):
    manual = (ROOT / "docs" / "hunting.md").read_text()
    queries = re.findall(r"```cypher\n(.*?)```", manual, re.DOTALL)
    assert queries
    for query in queries:
        assert gate.query(recorded.database, query, {"run": None, "program": "curl"}).rows
