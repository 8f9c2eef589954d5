"""The paged reads."""

from itertools import chain

import neo4j
import pytest

from agentspoor.graph import schema
from agentspoor.graph.procedures import catalogue
from agentspoor.queries.browsing import paging
from agentspoor.queries.browsing.models import ENTITIES
from agentspoor.queries.time_limit import ANALYSIS_SECONDS
from support.traces import Trace

MORE = "pageInfo { hasNextPage endCursor }"
RUNS = f"""query($filter: RunFilter, $first: Int! = 50, $after: String) {{
    runs(filter: $filter, first: $first, after: $after) {{ totalCount nodes {{ id }} {MORE} }} }}"""
START = 1_700_000_000


def of_run(field, selection, arguments=""):
    return f"""query($run: String!, $first: Int!, $after: String) {{ run(id: $run) {{
        {field}(first: $first, after: $after {arguments}) {{
            nodes {{ {selection} }} {MORE} }} }} }}"""


def listed(api, run, field, selection, arguments="", first=500):
    pages = api.pages(of_run(field, selection, arguments), f"run.{field}", run=run, first=first)
    assert all(len(page) == first for page in pages[:-1])
    return list(chain.from_iterable(pages))


def small(start=START):
    trace = Trace(start)
    trace.program(None, "/bin/cat", reads=["/work/a"])
    return trace


def test_every_kind_of_node_has_a_model():
    assert set(ENTITIES) == {node.label for node in schema.ENTITIES}


def test_runs_are_filtered_and_a_new_run_shifts_no_page(api, load, store):
    load(small(START), "api-old", task="api-filter", outcome="pass")
    load(small(START + 100), "api-mid", task="api-filter", outcome="fail", agent={"harness": "Zed"})
    store.tag("api-old", ["Gold"])

    def ids(**filter):
        runs = api.ask(RUNS, filter={"task": "api-filter"} | filter)["runs"]
        assert runs["totalCount"] == len(runs["nodes"])
        return [run["id"] for run in runs["nodes"]]

    assert ids() == ids(text="API-") == ["api-mid", "api-old"]
    assert ids(outcome="pass") == ids(tag="Gold") == ids(text="gol") == ["api-old"]
    assert ids(verdict="failed") == ids(harness="Zed") == ["api-mid"]
    assert ids(since="2023-11-14T22:14:00Z") == ["api-mid"]
    assert ids(until="2023-11-14T23:14:00+01:00") == ids(until="2023-11-14T22:14:00") == ["api-old"]
    assert ids(since="9999-01-01T00:00:00Z") == ids(text="') OR true //") == []

    first = api.ask(RUNS, filter={"task": "api-filter"}, first=1)["runs"]["pageInfo"]
    load(small(START + 200), "api-new", task="api-filter")
    second = api.ask(RUNS, filter={"task": "api-filter"}, after=first["endCursor"])["runs"]
    assert second["nodes"] == [{"id": "api-old"}]

    query = f"""query($after: String) {{ tasks(first: 2, after: $after) {{
        nodes {{ name runCount passed failed }} {MORE} }} }}"""
    tasks = list(chain.from_iterable(api.pages(query, "tasks")))
    assert tasks.count({"name": "api-filter", "runCount": 3, "passed": 1, "failed": 1}) == 1
    assert {"key": "Gold", "value": 1} in api.ask("{ facets { tag { key value } } }")["facets"][
        "tag"
    ]


def test_the_transcript_in_pages(api, chatty):
    selection = "__typename ... on ToolResult { text(maxLength: 6) call { command } }"
    turns = listed(api, chatty, "transcript", selection, first=7)
    assert [turn["__typename"] for turn in turns] == ["Message", *["ToolCall", "ToolResult"] * 12]
    assert (turns[-1]["text"], turns[-1]["call"]) == ("copied", {"command": "cp in11 out11"})


EFFECTS = """result { text } evidence { text } processes { nodes { program raised } }
    files(first: 2) { nodes { type object { name } } pageInfo { hasNextPage } }
    hosts { nodes { object { ... on NetworkConnection { address port } } } }"""


def test_each_call_has_its_own_real_effects(api, chatty):
    calls = listed(api, chatty, "toolCalls", EFFECTS, first=12)
    assert len(calls) == 12
    for n, call in list(enumerate(calls))[1:]:
        assert call["result"] == {"text": f"copied {n}"}
        assert f"cp in{n} out{n}" in call["evidence"]["text"]
        assert [process["program"] for process in call["processes"]["nodes"]] == ["bash", "cp"]
        files = [(event["type"], event["object"]["name"]) for event in call["files"]["nodes"]]
        assert files == [("WROTE", f"/work/out{n}"), ("READ", f"/work/in{n}")]
        assert not call["files"]["pageInfo"]["hasNextPage"]
        assert call["hosts"]["nodes"] == [{"object": {"address": f"192.0.2.{n + 1}", "port": 443}}]
    assert calls[0]["files"]["pageInfo"]["hasNextPage"]


def test_round_trips_do_not_grow_with_the_page(api, chatty, monkeypatch):
    statements, run = [], neo4j.ManagedTransaction.run

    def counted(tx, statement, *arguments, **named):
        statements.append(statement)
        return run(tx, statement, *arguments, **named)

    def trips(first):
        statements.clear()
        calls = api.ask(of_run("toolCalls", EFFECTS), run=chatty, first=first)["run"]["toolCalls"]
        assert len(calls["nodes"]) == first
        return len(statements)

    monkeypatch.setattr(neo4j.ManagedTransaction, "run", counted)
    assert 0 < trips(2) == trips(12) <= 15


@pytest.mark.parametrize("field", ["diagnosis { summary }", 'slice(name: "message:2") { name }'])
def test_an_analysis_has_a_time_limit(api, store, monkeypatch, field):
    limits, read = [], store.database.read

    def noted(work, *, timeout=None, **more):
        limits.append(timeout)
        return read(work, timeout=timeout, **more)

    monkeypatch.setattr(store.database, "read", noted)
    api.ask(f'{{ run(id: "exfil") {{ {field} }} }}')
    assert limits[-1] == ANALYSIS_SECONDS


def operators(plan):
    yield plan["operatorType"]
    for child in plan.get("children", ()):
        yield from operators(child)


def test_no_read_within_a_run_scans_the_store(recorded):
    given = {"run": "exfil", "seqs": [1], "pages": [{"seq": 1, "after": []}], "after": []}
    given |= {"limit": 5, "everything": False, "types": ["READ"], "roles": ["tool"]}
    given |= {"stretches": [[0, 9]], "length": 9, "before": 1}

    def scans(text):
        plan = recorded.database.read(lambda tx: tx.run(f"EXPLAIN {text}", given).consume().plan)
        return [operator for operator in operators(plan) if "Scan" in operator]

    found = {
        each.name: scans(each.text) for each in catalogue("browse") if "run" in each.parameters
    }
    assert "browse/timeline" in found
    assert not any(found.values()), found


def test_the_process_tree_by_levels(api, chatty):
    [harness] = listed(api, chatty, "processTree", "id program childCount", "everything: true")
    assert (harness["program"], harness["childCount"]) == ("codex", 12)
    query = f"""query($id: String!, $after: String) {{ node(id: $id) {{ ... on Process {{
        children(first: 5, after: $after) {{ nodes {{ id }} {MORE} }} }} }} }}"""
    pages = api.pages(query, "node.children", id=harness["id"])
    assert [len(page) for page in pages] == [5, 5, 2]
    shells = listed(api, chatty, "processTree", "id parent { id } call { command }", first=5)
    assert [shell["id"] for shell in shells] == [child["id"] for child in chain(*pages)]
    assert shells[3]["parent"] == {"id": harness["id"]}
    assert shells[3]["call"] == {"command": "cp in3 out3"}


EVENT = "type nanoseconds role actor { id } object { id name }"


def test_the_timeline_folds_the_harness_and_libraries_away(api, chatty):
    events = listed(api, chatty, "events", EVENT, first=40)
    one_call = ["CALLED", "STARTED", "STARTED", "READ", "WROTE", "CONNECTED", "RETURNED"]
    assert [event["type"] for event in events[-7:]] == one_call
    whole = listed(api, chatty, "events", EVENT, "everything: true")
    folded = {event["object"]["name"] for event in whole if event not in events}
    assert {"/usr/lib/lib0.so", "/home/agent/.codex/config.toml"} <= folded
    assert not any(name.startswith("/work/in") for name in folded)
    hosts = listed(api, chatty, "events", EVENT, "types: [CONNECTED]", first=5)
    assert hosts == [event for event in events if event["type"] == "CONNECTED"]


def test_pages_of_the_timeline_lose_and_repeat_nothing(api, recorded):
    """The harness acts throughout, and the audit clock is too coarse to order events."""
    fine = listed(api, "exfil", "events", "type nanoseconds", "everything: true", first=230)
    assert fine == listed(api, "exfil", "events", "type nanoseconds", "everything: true")
    acts = "|".join(edge.type for edge in schema.ACTS if edge.type != "CONNECTED")
    count = f"MATCH ({{run: 'exfil'}})-[:{acts}]->(o:!Pipe) RETURN count(*)"
    expected = recorded.database.read(lambda tx: tx.run(count).single()[0])
    assert sum(event["type"] in acts.split("|") for event in fine) == expected
    assert int(fine[0]["nanoseconds"]) > 2**53


def test_a_long_stretch_of_folded_rows_gives_a_short_page_that_goes_on():
    rows = [{"key": [n]} for n in range(6000)]

    def page(after):
        window = paging.Window(5, after)
        return paging.read_page(
            window,
            window.key(int),
            lambda key, limit: [row for row in rows if row["key"] > key][:limit],
            lambda row: row["key"][0] if row["key"][0] in (0, 5999) else None,
        )

    first = page(None)
    second = page(first.end)
    assert (first.items, first.more, second.items, second.more) == ([0], True, [5999], False)


def test_a_node_with_its_properties_relationships_and_evidence(api, recorded):
    nodes = recorded.slice("exfil", "stats.collector.test").nodes
    key = next(node for node in nodes if node.name == "/home/agent/.ssh/id_rsa")
    query = """query($id: String!) { node(id: $id) { __typename name raised
        properties { name value meaning }
        relationships(types: ["READ"]) { nodes { meaning outgoing grade evidence { text }
            other { ... on Process { program } } } } } }"""
    node = api.ask(query, id=key.id)["node"]
    assert (node["__typename"], node["name"]) == ("File", key.name)
    assert "credential-read" in node["raised"]
    assert {"name": "directory", "value": False, "meaning": "True for a folder."} in node[
        "properties"
    ]
    [read] = node["relationships"]["nodes"]
    assert (read["other"], read["outgoing"], read["grade"]) == (
        {"program": "tar"},
        False,
        "observed",
    )
    assert read["meaning"].startswith("Opened for reading")
    assert "id_rsa" in read["evidence"]["text"]
    assert api.ask(query, id="exfil/99999999") == {"node": None}


def test_raw_lines(api, chatty, store):
    files = listed(api, chatty, "evidenceFiles", "name size")
    [kept] = [file for file in store.evidence.record(chatty).files if file.name == "rollout.jsonl"]
    original = b"".join(store.evidence.original(chatty, kept)).decode()
    assert {"name": kept.name, "size": str(len(original))} in files
    lines = listed(api, chatty, "evidenceLines", "text", 'file: "rollout.jsonl" start: 3', first=10)
    assert [line["text"] for line in lines] == original.splitlines()[2:]


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ('{ run(id: "exfi") { id } }', "Did you mean 'exfil'"),
        ('{ node(id: "exfil") { id } }', "not a node's id"),
        ("{ runs(first: 0) { totalCount } }", "from 1 to 500"),
        ("{ runs(first: 501) { totalCount } }", "from 1 to 500"),
        ('{ runs(after: "é") { totalCount } }', "not a cursor"),
        ('{ runs(after: "WzFd") { totalCount } }', "not a cursor"),
        ('{ node(id: "exfil/1") { relationships(types: ["RAED"]) { totalCount } } }', "'READ'"),
        ('{ run(id: "exfil") { evidenceLines(file: "../format") { totalCount } } }', "has no file"),
        ('{ compareGroups(a: {}, b: {where: "outcome=pass"}) { similarity } }', "either"),
        ('{ hunt(query: "RETURN 1", parameters: [1]) { rows } }', "must be an object"),
    ],
)
def test_a_mistake_is_explained(api, query, told):
    code, message = api.error(query)
    assert code == "BAD_INPUT"
    assert told in message
