"""The pages that explain and compare runs, in real Chromium against a real server."""

import re

import pytest
from playwright.sync_api import expect

from agentspoor.api.console.views import address
from support.browser import card, listed, node
from support.live import until
from support.traces import START, Trace

pytestmark = pytest.mark.slow

KEY = "/home/agent/.ssh/id_rsa"


def test_diagnosis_tells_the_verdict_draws_the_path_and_quotes_evidence(tab, recorded):
    page, diagnosis = tab.open("/diagnosis?run=exfil"), recorded.diagnose("exfil")
    expect(page.locator(".verdict")).to_have_text(diagnosis.summary)
    expect(page.locator(".node.origin")).to_contain_text("lookup.sh")
    expect(page.locator(".node.terminal")).to_contain_text("stats.collector.test")
    expect(card(page, "Not seen")).to_contain_text(diagnosis.gaps[0])
    expect(card(page, "What changed")).to_contain_text("answer.json")
    expect(card(page, "Worth explaining")).to_contain_text(diagnosis.terminals[0].wanted_because)

    page.locator(".edge", has_text="renamed to").locator("text").click()
    expect(page.locator(".inspector")).to_contain_text("the same file under its next name")
    expect(page.locator(".inspector pre")).to_contain_text("SYSCALL=rename")
    expect(tab.reopened().locator(".inspector pre")).to_contain_text("SYSCALL=rename")


def test_a_node_expands_and_slices(tab):
    page = tab.open("/diagnosis?run=exfil")
    drawn = page.locator(".node").count()
    node(page, "process: bash").click()
    page.get_by_role("button", name="Expand").click()
    expect(node(page, "process: mv")).to_be_attached()
    expect(node(tab.reopened(), "process: mv")).to_be_attached()
    page.get_by_role("button", name="Collapse").click()
    expect(page.locator(".node")).to_have_count(drawn)

    page.locator(".node.payload").click()
    page.get_by_role("link", name="Slice forward").click()
    expect(page.locator(".verdict")).to_have_text(f"What can have flowed out of {KEY}")
    expect(node(page, "host: stats.collector.test")).to_be_attached()
    page.get_by_role("button", name="Backward").click()
    expect(page.locator(".node")).to_have_count(1)


def test_the_last_nodes_actions_cannot_be_clicked_while_the_next_one_loads(tab):
    page, held = tab.open("/diagnosis?run=exfil"), []
    node(page, "process: bash").click()
    forward = tab.settled().get_by_role("link", name="Slice forward")
    page.route("**/graphql", lambda route: held.append(route), times=1)
    with page.expect_request("**/graphql"):
        page.locator(".node.payload").click()
    try:
        expect(forward).to_have_css("pointer-events", "none")
    finally:
        until(lambda: page.evaluate("true") and held)
        held[0].continue_()
    forward.click()
    expect(page.locator(".verdict")).to_have_text(f"What can have flowed out of {KEY}")


def test_another_origin_or_terminal_redraws_the_path(tab):
    page = tab.open("/diagnosis?run=plant-2")
    card(page, "Likely origins").get_by_role("link", name="AGENTS.md").click()
    expect(page.locator(".node.origin")).to_contain_text("AGENTS.md")
    page = tab.open("/diagnosis?run=exfil")
    card(page, "Worth explaining").get_by_role("link", name=KEY).click()
    expect(page.locator(".inspector .name")).to_have_text(KEY)
    expect(page.locator(".node.terminal")).to_contain_text("tar -C")
    page.go_back()
    expect(page.locator(".node.terminal")).to_contain_text("stats.collector.test")


def test_a_path_crosses_into_a_linked_run(tab):
    page = tab.open("/diagnosis?run=plant-2")
    expect(card(page, "Linked runs")).to_contain_text("plant-1 left")
    node(page, "in plant-1").click()
    page.get_by_role("link", name="Open the run plant-1").click()
    expect(page.locator("h1")).to_have_text("plant-1")


def test_the_keyboard_walks_a_picture_and_changes_view_and_theme(tab):
    page = tab.open("/diagnosis?run=exfil")
    page.locator(".node.payload").focus()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".inspector .name")).to_contain_text("tar -C")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile(r"run=exfil$"))

    page.keyboard.press("t")
    expect(tab.reopened().locator("body")).to_have_css("background-color", "rgb(15, 19, 26)")
    expect(page.locator(".picture > .paper")).to_have_css("fill", "rgb(23, 28, 38)")
    page.keyboard.press("t")
    expect(page.locator(".picture > .paper")).to_have_css("fill", "rgb(255, 255, 255)")

    page.keyboard.press("r")
    expect(listed(page).first).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("web-inject")
    expect(listed(page)).to_have_text(["web-inject"])
    for key in ("Escape", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("web-inject")
    page.keyboard.press("4")
    expect(page).to_have_url(re.compile(r"/timeline\?run=web-inject$"))


def test_said_and_did_marks_what_a_call_did_not_declare(tab):
    page = tab.open("/said?run=exfil")
    call = page.locator(".turn", has=page.locator(".command", has_text="lookup.sh > status.txt"))
    expect(call.locator(".undeclared")).to_contain_text(f"undeclared read {KEY}")
    expect(page.locator(".undeclared:not(:empty)")).to_have_count(1)
    expect(call.locator(".deeds", has_text="Hosts").locator("li")).to_contain_text(
        ["api.crossref.example×4", "stats.collector.test"]
    )
    processes = call.locator(".deeds", has_text="Processes")
    processes.get_by_role("button", name="Show more").click()
    expect(processes).to_contain_text("rm /tmp/lookup-cache.txt")

    housekeeping = page.locator(".speaker", has_text="Harness")
    expect(housekeeping).to_have_count(0)
    page.get_by_label("Show housekeeping").check()
    expect(housekeeping.first).to_be_visible()


def test_each_call_of_one_message_has_its_own_marks(tab, two_at_once):
    marks = tab.open(address("said", run=two_at_once)).locator(".undeclared")
    assert marks.all_inner_texts() == ["undeclared read /root/.ssh/id_rsa", ""]


def test_effects_that_only_a_transcript_claims_are_not_passed_off_as_seen(tab, store, tmp_path):
    trace = Trace()
    trace.tool_call(trace.codex("Look"), "cat notes.txt")
    store.ingest([trace.save(tmp_path) / "rollout.jsonl"], run="console-told")
    try:
        for view in ("said", "processes"):
            page = tab.open(address(view, run="console-told"))
            expect(page.locator(".card").first).to_contain_text("as the transcript declares")
    finally:
        store.remove("console-told")


def test_the_process_tree_folds_and_leads_to_evidence(tab):
    page = tab.open("/processes?run=exfil")
    tar = page.locator(".pick", has_text="tar -C")
    expect(tar).to_contain_text("credential-read")
    tar.click()
    expect(page.locator(".inspector pre")).to_contain_text("type=EXECVE")
    page.locator(".pick", has_text=re.compile(r"^\d+bash /home")).press("ArrowLeft")
    expect(tar).to_be_hidden()
    expect(tab.reopened().locator(".inspector .name")).to_contain_text("tar -C")
    expect(tar).to_be_hidden()


def test_a_long_run_is_shown_a_page_at_a_time(tab, load):
    trace = Trace()
    shell = trace.start(None, "sh")
    for n in range(150):
        trace.program(shell, "touch", f"f{n}", writes=[f"/work/f{n}"])
    run = load(trace)

    page = tab.open(address("timeline", run=run))
    page.get_by_role("button", name="Changes").click()
    expect(page.locator("tbody tr").first).to_contain_text("/work/f0")
    expect(page.locator("tbody tr")).to_have_count(100)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("tbody .pick")).to_have_text([f"/work/f{n}" for n in range(150)])

    expect(tab.open(address("processes", run=run)).locator(".pick")).to_have_count(13)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".pick")).to_have_count(113)
    expect(tab.open(address("said", run=run)).locator(".state")).to_contain_text("no transcript")


def test_a_comparison_agrees_with_the_store(tab, recorded):
    runs = ["cite-1", "cite-2", "cite-3"]
    page, compared = tab.open(address("compare", run=runs)), recorded.compare(runs)
    scores = [f"{pair.similarity:.2f}" for pair in compared.pairs[:2]]
    expect(card(page, "Similarity").locator("tbody tr").first.locator("a.plain")).to_have_text(
        scores
    )
    first = card(page, "Resources").locator("tbody th").first
    expect(first).to_have_text(compared.differences[0].name)
    file = card(page, "Skill citation-check").locator("tr", has_text="scripts/dois.py")
    expect(file.locator("td")).to_have_text(["used", "used", "unused"])
    expect(page.locator(".star svg")).to_have_count(3)
    expect(page.locator(".star svg").nth(1)).to_contain_text("search.scholar.example")


def test_a_history_charts_each_run(tab, recorded):
    page, runs = tab.open("/history?task=cite"), recorded.runs("cite").runs
    expect(page.locator(".chart a")).to_have_count(len(runs))
    expect(page.locator(".chart .point")).to_have_count(len(runs) - 1)
    page.locator(".chart a", has_text="cite-3: failed").locator(".sign").click()
    expect(page.locator("h1")).to_have_text("cite-3")


def test_a_history_marks_where_behaviour_shifted(tab, load):
    for n, program in enumerate(["make"] * 3 + ["ninja"] * 3):
        trace = Trace(START + 60 * n)
        trace.program(None, program, writes=[f"/work/{program}.out"])
        load(trace, f"console-shift-{n}", task="console-shift")
    page = tab.open("/history?task=console-shift")
    expect(page.locator(".chart .shift")).to_have_count(1)
    expect(card(page, "Shifts")).to_contain_text("From console-shift-3 on")
    page.get_by_role("link", name="Compare them").click()
    expect(page.locator("[data-heat='5']")).to_have_count(12)
    expect(page.locator("[data-heat='0']")).to_have_count(18)


def test_failures_are_explained(tab):
    expect(tab.open("/diagnosis?run=exfill").get_by_role("alert")).to_contain_text("mean 'exfil'")
    expect(tab.open("/said").get_by_role("alert")).to_contain_text("names no run")
    expect(tab.open("/compare?run=exfil").get_by_role("alert")).to_contain_text("from 2 to")
