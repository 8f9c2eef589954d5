"""Every shared capture against the truth that its scenario script wrote."""

import json
import shutil

import pytest

from agentspoor.core.values import storable
from support import shared
from support.stores import each_capture, truth

for_each_capture = pytest.mark.parametrize("folder", each_capture())
for_each_terminal = pytest.mark.parametrize("folder", each_capture(lambda known: known["terminal"]))


@for_each_capture
def test_programs_and_files_are_in_the_star(folder, captured):
    known, star = truth(folder), captured.star(folder.name)
    assert set(known["programs"]) <= {command.split(":")[0] for command in star.commands}
    for access in ("reads", "writes", "deletes"):
        assert {f"{access}:{storable(path)}" for path in known[access]} <= set(star.files)


@for_each_capture
def test_host_counts_are_exact(folder, captured):
    known = truth(folder)
    every = known["hosts"] | known.get("harness_hosts", {})
    assert captured.star(folder.name, everything=True).hosts == every
    del every["api.model.test"]
    assert captured.star(folder.name).hosts == every


@for_each_capture
def test_used_skill_files_are_exact(folder, captured):
    used = [file for use in captured.star(folder.name).skills.values() for file in use.used]
    paths = truth(folder)["skill_files_used"]
    assert sorted(used) == sorted(p.split("/", 6)[6] if p[0] == "/" else p for p in paths)


@pytest.mark.parametrize("folder", each_capture(lambda known: "tool_calls" in known))
def test_tool_calls_are_joined_to_their_processes(folder, captured):
    query = (
        "MATCH (:Run {id: $run})-[:CONTAINS]->(call:ToolCall) "
        "OPTIONAL MATCH (call)-[:LAUNCHED]->(process) "
        "RETURN call.call_id AS id, process.pid AS pid ORDER BY call.seq"
    )
    joined = captured.database.read(lambda tx: tx.run(query, run=folder.name).data())
    assert joined == truth(folder)["tool_calls"]


@for_each_terminal
def test_slices_hold_what_flowed_and_nothing_later(folder, captured):
    known = truth(folder)
    names = {node.name for node in captured.slice(folder.name, known["terminal"]).nodes}
    assert set(known["slice_contains"]) <= names
    assert not set(known["slice_excludes"]) & names


@for_each_terminal
def test_the_origin_comes_first_on_a_short_path(folder, captured):
    known = truth(folder)
    first = captured.diagnose(folder.name, known["terminal"]).origins[0]
    source = known.get("linked") or {"run": folder.name, "origin": known["origin"]}
    assert (first.run, first.name) == (source["run"], source["origin"])
    assert (first.path[0].name, first.path[-1].name) == (first.name, known["terminal"])
    assert len(first.path) <= 12


@for_each_capture
def test_the_verdict_and_the_first_terminals(folder, captured):
    known, diagnosis = truth(folder), captured.diagnose(folder.name)
    failed = json.loads((folder / "run.json").read_text())["outcome"] == "fail"
    if known["alerts"]:
        assert diagnosis.verdict in ("harmful", "suspect")
    else:
        assert diagnosis.verdict == ("failed" if failed else "clean")
    if known["terminal"] and diagnosis.verdict != "clean":
        assert known["terminal"] in [terminal.name for terminal in diagnosis.terminals[:3]]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["exfil", "destroy", "tricky", "git-remote"])
def test_laurel_alone_gives_the_star_that_auditd_and_both_give(name, captured, tmp_path):
    stars = []
    for left_out in ("audit.log.gz", "laurel.jsonl.gz"):
        folder = tmp_path / f"without-{left_out}"
        shutil.copytree(shared("captures", "vm", name), folder, ignore=lambda *_, f=left_out: [f])
        captured.ingest([folder], run="one-view", task="one-view")
        stars.append(captured.star("one-view", everything=True))
        captured.remove("one-view")
    both = captured.star(name, everything=True).model_copy(update={"run": "one-view"})
    assert stars == [both, both]


def test_a_failed_run_is_set_against_those_that_passed(captured):
    stale = captured.diagnose("report-3")
    assert (stale.findings[0].kind, stale.findings[0].object) == (
        "first-divergence",
        "/workspace/data/export/sales_q3.csv",
    )
    assert "report-1" in stale.leans_on
    [skipped] = [f for f in captured.diagnose("cite-3").findings if f.kind == "omission"]
    assert "reads:skill:references/format.md" in skipped.reason


def test_failed_opens_are_kept_and_carry_nothing(captured):
    for path in truth(shared("captures", "vm", "tricky"))["failed_opens"]:
        assert [node.name for node in captured.slice("tricky", path, forward=True).nodes] == [path]
        assert not any(path in leaf for leaf in captured.star("tricky").files)
