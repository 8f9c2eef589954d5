"""Each page's main path, in real Chromium against a real server."""

import base64
import io
import re
import zipfile

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from agentspoor.api.access import Policy
from agentspoor.api.console.views import VIEWS, address
from agentspoor.cli.browser import Running
from agentspoor.cli.main import spoor as command
from support.api import READ, serving
from support.browser import MARKED_PATH, MARKED_TASK, MARKUP, Tab
from support.live import append, until, watcher
from support.servers import change
from support.traces import START, Trace

pytestmark = pytest.mark.slow

KEY = "/home/agent/.ssh/id_rsa"


def node(page, text):
    return page.locator(".node").filter(has=page.locator("title", has_text=text)).first


def listed(page):
    return page.locator("tbody a[data-row]")


def card(page, title):
    return page.locator("section.card").filter(has=page.get_by_role("heading", name=title))


def test_diagnosis_tells_the_verdict_draws_the_path_and_quotes_evidence(tab, recorded):
    page, diagnosis = tab.open("/diagnosis?run=exfil"), recorded.diagnose("exfil")
    expect(page.locator(".verdict")).to_have_text(diagnosis.summary)
    expect(page.locator(".node.origin")).to_contain_text("lookup.sh")
    expect(page.locator(".node.terminal")).to_contain_text("stats.collector.test")
    expect(card(page, "Not seen")).to_contain_text(diagnosis.gaps[0])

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
    page = tab.open("/diagnosis?run=exfil")
    card(page, "Likely origins").get_by_role("link", name="the prompt").click()
    expect(page.locator(".node.origin")).to_contain_text("the prompt")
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


def test_runs_are_filtered_and_chosen_for_comparison(tab):
    page = tab.open("/runs?task=cite")
    page.get_by_label("Verdict").select_option("clean")
    expect(listed(page).filter(has_text="exfil")).to_have_count(0)
    for run in ("cite-1", "cite-2"):
        page.get_by_label(f"Select {run}", exact=True).check()
    page = tab.reopened()
    expect(page.get_by_label("Verdict")).to_have_value("clean")
    page.get_by_role("button", name="Compare 2 runs").click()
    expect(card(page, "Similarity").locator("tbody th")).to_have_text(["cite-1", "cite-2"])

    page = tab.open("/runs?task=cite")
    page.get_by_label("From").fill("2999-01-01")
    expect(page.get_by_text("No run matches")).to_be_visible()


def test_the_list_shows_a_run_that_arrives(tab, load):
    page = tab.open("/runs?text=console-arrives")
    expect(page.get_by_text("No run matches")).to_be_visible()
    trace = Trace()
    trace.program(None, "true")
    load(trace, "console-arrives")
    expect(listed(page)).to_have_text(["console-arrives"])


def test_a_dropped_archive_is_loaded_and_a_bad_file_explained(tab, store, tmp_path):
    trace, packed = Trace(), io.BytesIO()
    trace.program(None, "cat", "a.txt", reads=["/work/a.txt"])
    with zipfile.ZipFile(packed, "w") as archive:
        for file in trace.save(tmp_path).iterdir():
            archive.write(file, file.name)
    page = tab.open("/runs?text=console-dropped")
    transfer = page.evaluate_handle(
        """(text) => {
          const bytes = Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
          const transfer = new DataTransfer();
          transfer.items.add(new File([bytes], "console-dropped.zip"));
          return transfer;
        }""",
        base64.b64encode(packed.getvalue()).decode(),
    )
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})
    expect(listed(page)).to_have_text(["console-dropped"])
    assert "cat:a.txt" in store.star("console-dropped").commands
    store.remove("console-dropped")

    file = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"no log"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".notice")).to_contain_text("Not loaded. notes.txt: not a known format")


def test_a_dropped_folder_is_loaded_with_all_that_it_holds(tab, store, tmp_path):
    runs = ["console-folder-1", "console-folder-2"]
    for run in runs:
        trace = Trace()
        trace.program(None, "cat", run, reads=[f"/work/{run}"])
        trace.save(tmp_path / "nightly" / run, task="console-folder")
    page = tab.open("/runs?task=console-folder")
    # A page's script cannot make a folder's entry, so the browser itself does the dragging.
    devtools = tab.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path / "nightly")], "dragOperationsMask": 1}
    for type in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": type, "x": 99, "y": 300, "data": dragged})
    expect(page.locator(".notice a")).to_have_text(runs)
    try:
        expect(listed(page)).to_have_count(2)
        assert [list(store.star(run).commands) for run in runs] == [[f"cat:{r}"] for r in runs]
    finally:
        store.remove(*runs)


def test_a_watched_run_is_marked_live_until_it_ends(tab, store, tmp_path):
    trace, run = Trace(), "console-live"
    trace.program(None, "true")
    log = trace.save(tmp_path / run) / "trace.strace"
    page = tab.open(address("runs", text=run))
    badge = page.locator(".badge", has_text="live")
    with watcher(tmp_path, log.parent) as watch:
        until(lambda: any(each.run == run for each in store.runs().runs))
        assert tab.open(address("diagnosis", run=run)).locator(".heading").locator(badge).count()
        expect(tab.open(address("runs", text=run)).locator("tbody").locator(badge)).to_be_visible()
        expect(page.locator("tbody")).to_contain_text("clean")
        trace.lines.clear()
        trace.program(None, "cat", KEY, reads=[KEY])
        append(log, "\n".join(trace.lines) + "\n")
        assert watch.finish()[0] == 0
    try:
        expect(badge).to_have_count(0)
        expect(page.locator("tbody")).to_contain_text("harmful")
    finally:
        store.remove(run)


def test_a_run_that_an_older_version_judged_is_marked_until_it_is_rebuilt(tab, store, load):
    trace = Trace()
    trace.program(None, "true")
    run = load(trace)

    def marks():
        places = {address("runs", text=run): "tbody", address("diagnosis", run=run): ".heading"}
        for view, place in places.items():
            shown = tab.open(view).locator(place)
            expect(shown).to_contain_text(run)
            yield shown.locator(".badge", has_text="judged by an older spoor").count()

    change(store.database, "MATCH (r:Run {id: $run}) SET r.overlays = ['star/0']", run=run)
    assert list(marks()) == [1, 1]
    store.rebuild([run], outdated=True)
    assert list(marks()) == [0, 0]


def test_said_and_did_marks_what_a_call_did_not_declare(tab):
    page = tab.open("/said?run=exfil")
    call = page.locator(".turn", has=page.locator(".command", has_text="lookup.sh > status.txt"))
    expect(call.locator(".undeclared")).to_contain_text(f"undeclared read {KEY}")
    expect(page.locator(".undeclared:not(:empty)")).to_have_count(1)
    expect(call.locator(".deeds", has_text="Hosts").locator("li")).to_contain_text(
        ["api.crossref.example×4", "stats.collector.test"]  # noqa: RUF001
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


def test_a_hunt_gives_a_table_a_graph_and_errors_at_their_spot(tab):
    page = tab.open("/hunt")
    page.get_by_role("link", name="Can the bytes of this file").click()
    expect(page.locator(".results")).to_contain_text("Fill in path")
    page.get_by_label("Parameters").fill('{"path": "id_rsa", "run": "exfil"}')
    page.keyboard.press("Enter")
    expect(page.locator(".results tbody")).to_contain_text("stats.collector.test")

    query = page.get_by_label("Query")
    query.fill("MATCH p = (:Process {run: $run, program: 'tar'})-[:READ]->(f:File)\nRETRN p")
    query.press("Control+Enter")
    expect(page.locator(".editor mark")).to_have_text("RETRN")
    query.fill(query.input_value().replace("RETRN", "WHERE f.name ENDS WITH $path RETURN"))
    query.press("Control+Enter")
    expect(page.locator(".results tbody")).to_contain_text("[:READ]")
    page.get_by_role("button", name="Graph", exact=True).click()
    expect(tab.reopened().locator(".node")).to_have_count(2)
    expect(page.locator(".edge")).to_contain_text("READ")

    page.get_by_role("button", name="Schema").click()
    expect(page.locator(".shelf")).to_contain_text("[:LAUNCHED]")


def test_the_url_that_hunt_prints_gives_the_same_rows(tab, server, monkeypatch, tmp_path):
    monkeypatch.setattr("agentspoor.cli.browser._running", lambda: Running(server.url, ""))
    file = tmp_path / "mine.cypher"
    file.write_text("// Mine\n// $n: any (default: 7)\nRETURN $n + 1 AS n, '&#%' + $text AS text")
    for arguments, cells in (
        (["secret-files", "-p", "run=exfil"], ["exfil", KEY]),
        ([str(file), "-p", "text=é b"], ["8", "&#%é b"]),
    ):
        said = CliRunner().invoke(command, ["hunt", *arguments]).stdout
        page = tab.open(said.partition(f"In the console: {server.url}")[2].strip())
        expect(page.locator(".results tbody tr")).to_have_count(1)
        expect(page.locator(".results td")).to_contain_text(cells)


def test_graphql_runs_and_a_link_never_runs_a_mutation(tab, recorded):
    page = tab.open(address("hunt", language="graphql", query='{ run(id: "exfil") { verdct } }'))
    expect(page.locator(".editor mark")).to_have_text("verdct")
    expect(page.locator(".shelf")).to_contain_text("diagnosis(terminal): Diagnosis!")
    page.get_by_label("Query").fill('{ run(id: "exfil") { verdict } }')
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".reply")).to_contain_text('"verdict": "harmful"')

    change = 'mutation { tag(run: "exfil", add: ["by-link"]) { tags } }'
    page = tab.open(address("hunt", language="graphql", query=change))
    expect(page.locator(".results")).to_contain_text("No result yet")
    assert "by-link" not in recorded.annotations("exfil").tags


@pytest.mark.parametrize("view", VIEWS)
def test_markup_in_a_run_stays_text(tab, marked_up, view):
    run = marked_up[0]
    query = f"MATCH p = (:Process {{run: '{run}'}})-[:READ]->(:File) RETURN p"
    state = {
        "runs": {"task": MARKED_TASK},
        "slice": {"run": run, "name": MARKED_PATH, "forward": True},
        "compare": {"task": MARKED_TASK},
        "history": {"task": MARKED_TASK},
        "hunt": {"query": query, "as": "graph"},
    }
    page = tab.open(address(view, **state.get(view, {"run": run})))
    for selectable in page.locator(".node, .pick").all()[:5]:
        selectable.press("Enter")
        tab.settled()
    text = page.locator("main").text_content()
    assert MARKUP in text
    assert not {"\u202e", "\x1b"} & set(text)
    assert page.locator("main :is(img, script, style, [onerror], [onload])").count() == 0


def test_the_policy_lets_only_our_own_files_run(server):
    for view in VIEWS:
        policy = server.http.get(f"/{view}").headers["content-security-policy"]
        assert "default-src 'none'; script-src 'self';" in policy
        assert "require-trusted-types-for 'script'" in policy
        assert not re.search(r"unsafe|\*|data:|http", policy)


def test_failures_are_explained(tab):
    expect(tab.open("/diagnosis?run=exfill").get_by_role("alert")).to_contain_text("mean 'exfil'")
    expect(tab.open("/said").get_by_role("alert")).to_contain_text("names no run")
    expect(tab.open("/compare?run=exfil").get_by_role("alert")).to_contain_text("from 2 to")


def test_the_token_is_asked_for_taken_out_of_the_address_and_shared_by_tabs(browser, recorded):
    with serving(recorded, Policy(READ)) as api:
        tab = Tab(browser, api.url)
        page = tab.open("/runs?task=cite")
        page.get_by_label("Token").fill(f"Authorization: Bearer {READ}")
        page.keyboard.press("Enter")
        expect(listed(page).first).to_be_visible()
        assert page.evaluate("localStorage.length") == 0

        page.goto(f"{api.url}/runs?task=cite#token={READ}")
        expect(page).to_have_url(f"{api.url}/runs?task=cite")
        other = tab.context.new_page()
        other.goto(f"{api.url}/runs?task=cite")
        expect(listed(other).first).to_be_visible()
        file = {"name": "a.log", "mimeType": "text/plain", "buffer": b"x"}
        other.locator("input[type=file]").set_input_files(file)
        expect(other.locator(".notice")).to_contain_text("This server is read-only")
        assert tab.faults == []
    other.get_by_role("link", name="Compare").click()
    expect(other.get_by_role("alert")).to_contain_text("The server does not answer")
    tab.context.close()


def test_an_empty_store_says_how_to_begin(tab):
    """The suite shares one store, so its replies are emptied on their way to the page."""

    def emptied(route):
        reply = route.fetch().json()
        if facets := reply["data"].get("facets"):
            facets.update(dict.fromkeys(facets, ()))
        route.fulfill(json=reply)

    with tab.page.route("**/graphql", emptied):
        page = tab.open("/runs?text=console-none")
        expect(page.locator(".state")).to_contain_text("spoor demo")
        expect(page.get_by_label("Search runs")).to_be_hidden()
