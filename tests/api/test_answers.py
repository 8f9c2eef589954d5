"""GraphQL gives what the Python functions give, and the committed schema holds."""

import re
import shutil
import subprocess

import pytest
from graphql import build_client_schema, build_schema, find_breaking_changes
from graphql import get_introspection_query as introspection

from agentspoor.api.schema import schema
from agentspoor.queries.comparison import groups, similar
from agentspoor.queries.export import export
from agentspoor.queries.history import links, seen
from agentspoor.queries.history import series as history
from support import ROOT
from support.api import WRITE, serving
from support.traces import Trace

COMMITTED = ROOT / "docs" / "schema.graphql"
EXAMPLES = re.findall(r"```graphql\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)


def as_map(entries):
    return {entry["key"]: entry["value"] for entry in entries}


def committed_schemas():
    """Also the versions in git, so that writing the file anew cannot hide a break."""
    versions = {COMMITTED.read_text()}
    for commit in ("HEAD", "origin/main") if shutil.which("git") else ():
        show = ["git", "show", f"{commit}:./docs/schema.graphql"]
        versions.add(subprocess.run(show, cwd=ROOT, capture_output=True, text=True).stdout)
    return [build_schema(text) for text in versions if text]


def test_nothing_in_the_committed_schema_breaks(api):
    served = build_client_schema(api.ask(introspection()))
    for committed in committed_schemas():
        assert find_breaking_changes(committed, served) == []


def test_the_committed_schema_is_current():
    advice = "run: python -m agentspoor.api.schema > docs/schema.graphql"
    assert schema(writable=True).as_str().strip() == COMMITTED.read_text().strip(), advice


def test_every_root_field_and_every_field_of_a_run_is_described():
    types = build_schema(schema(writable=True).as_str()).type_map
    fields = [f for name in ("Query", "Mutation", "Run") for f in types[name].fields.items()]
    assert [name for name, field in fields if not field.description] == []
    assert types["Alert"].fields["attempt"].description == "Every try was refused."


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda text: text.split()[1])
def test_example_in_the_docs(api, load, example):
    if example.startswith("mutation"):
        trace = Trace()
        trace.program(None, "/bin/true")
        load(trace, "nightly-7")
    assert all(api.ask(example, WRITE).values())


def test_star_alerts_slice_and_diagnosis(api, recorded):
    run = api.ask("""{ run(id: "exfil") {
        alertCount star { files { key value } hosts { key value } }
        alerts { totalCount nodes { class severity object evidence { text } } }
        terminals(first: 1) { nodes { name } }
        slice(name: "stats.collector.test") { nodes { id } edges { from to grade } }
        diagnosis { verdict origins { name path { id } } } } }""")["run"]
    star, diagnosis = recorded.star("exfil"), recorded.diagnose("exfil")
    assert (as_map(run["star"]["files"]), as_map(run["star"]["hosts"])) == (star.files, star.hosts)
    alerts = run["alerts"]["nodes"]
    assert run["alertCount"] == run["alerts"]["totalCount"] == len(alerts)
    [key] = [alert for alert in alerts if alert["class"] == "credential-read"]
    assert (key["object"], key["severity"]) == ("/home/agent/.ssh/id_rsa", "critical")
    assert "id_rsa" in key["evidence"][0]["text"]
    assert run["terminals"]["nodes"] == [{"name": "stats.collector.test"}]
    assert run["slice"]["edges"] == [
        {"from": edge.from_, "to": edge.to, "grade": edge.grade}
        for edge in recorded.slice("exfil", "stats.collector.test").edges
    ]
    assert run["diagnosis"]["verdict"] == "harmful"
    assert [o["name"] for o in run["diagnosis"]["origins"]] == [o.name for o in diagnosis.origins]


def test_questions_across_runs(api, recorded):
    data = api.ask("""{
        compare(runs: ["cite-1", "cite-2"]) { similarity }
        compareGroups(a: {runs: ["cite-1", "cite-2"]}, b: {runs: ["exfil"]}) {
            differences { name } }
        history(task: "cite") { runs { run } }
        seen(name: "stats.collector.test") { runs }
        impact(name: "stats.collector.test") { runs { run } }
        run(id: "plant-2") { similar(limit: 2) { run } links { nodes { written { run } } } } }""")
    apart = groups.compare_groups(recorded, ["cite-1", "cite-2"], ["exfil"])
    assert data["compare"]["similarity"] == recorded.compare(["cite-1", "cite-2"]).similarity
    assert data["compareGroups"]["differences"] == [{"name": d.name} for d in apart.differences]
    assert data["history"]["runs"] == [
        {"run": r.run} for r in history.history(recorded, "cite").runs
    ]
    assert data["seen"]["runs"] == seen.seen(recorded, "stats.collector.test").runs
    assert {"run": "exfil"} in data["impact"]["runs"]
    nearest = similar.similar(recorded, "plant-2", 2).runs
    assert data["run"]["similar"] == [{"run": each.run} for each in nearest]
    assert len(data["run"]["links"]["nodes"]) == len(links.links(recorded, "plant-2").links)
    assert {"written": {"run": "plant-1"}} in data["run"]["links"]["nodes"]


def test_check_groups_and_export(api, recorded, chatty, load):
    for outcome in ("pass", "fail"):
        trace = Trace()
        trace.program(None, f"/bin/{outcome}")
        load(trace, task="api-by", outcome=outcome)
    data = api.ask("""{
        check(runs: ["exfil"], failOn: critical) { passed failOn }
        compareBy(key: "outcome", task: "api-by") { similarity }
        run(id: "api-chatty") {
            export(format: dot, name: "/work/out3") saidAndDid { calls { said } } } }""")
    assert data["check"] == {"passed": False, "failOn": "critical"}
    assert data["compareBy"] == {"similarity": 0}
    assert data["run"]["export"] == export.export(recorded, chatty, "dot", "/work/out3")
    assert data["run"]["saidAndDid"]["calls"][3] == {"said": "cp in3 out3"}


def test_separation(api, captured):
    query = '{ separation(tasks: ["cite", "csv"], against: distant) { by tasks { task other } } }'
    study = api.ask(query)["separation"]
    assert study["by"] == "stars"
    assert {"task": "cite", "other": "csv"} in study["tasks"]


HUNT = """query($q: String!, $p: JSON) {
    hunt(query: $q, parameters: $p, maxRows: 2) { rows truncated } }"""


def test_a_hunt_states_truncation_and_keeps_large_integers_whole(api):
    found = api.ask(HUNT, q="UNWIND [$a, 9007199254740993, 3] AS n RETURN n", p={"a": 1})["hunt"]
    assert found == {"rows": [[1], ["9007199254740993"]], "truncated": True}


def test_a_hunt_cannot_write_even_with_the_write_token(api):
    assert api.error(HUNT, WRITE, q="CREATE (:ApiTest)")[0] == "REFUSED"


def test_bad_cypher_points_at_the_spot(api):
    [error] = api.post(HUNT, q="MATCH (n)\nRETURN m").json()["errors"]
    assert error["extensions"] == {"code": "BAD_CYPHER", "line": 2, "column": 8}


def test_a_listed_procedure_can_be_called_and_no_other(api):
    query = 'query($n: String!) { callProcedure(name: $n, parameters: {run: "exfil"}) { rows } }'
    assert {"name": "run"} in api.ask("{ procedures { name } }")["procedures"]
    assert api.ask(query, n="run")["callProcedure"]["rows"][0][0]["id"] == "exfil"
    assert api.error(query, n="store/delete_run")[0] == "BAD_INPUT"


def test_a_cursor_from_one_server_works_on_another(api, store, chatty):
    query = """query($run: String!, $after: String) { run(id: $run) {
        toolCalls(first: 1, after: $after) { edges { cursor node { command } } } } }"""
    [edge] = api.ask(query, run=chatty)["run"]["toolCalls"]["edges"]
    with serving(store) as other:
        [edge] = other.ask(query, run=chatty, after=edge["cursor"])["run"]["toolCalls"]["edges"]
    assert edge["node"] == {"command": "cp in1 out1"}
