"""The query editor for Cypher and GraphQL, in real Chromium against a real server."""

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from agentspoor.api.console.views import address
from agentspoor.cli.browser import Running
from agentspoor.cli.main import spoor as command

pytestmark = pytest.mark.slow

KEY = "/home/agent/.ssh/id_rsa"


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
    expect(page.locator(".shelf")).to_contain_text("diagnosis(strict, terminal): Diagnosis!")
    page.get_by_label("Query").fill('{ run(id: "exfil") { verdict } }')
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".reply")).to_contain_text('"verdict": "harmful"')

    change = 'mutation { tag(run: "exfil", add: ["by-link"]) { tags } }'
    page = tab.open(address("hunt", language="graphql", query=change))
    expect(page.locator(".results")).to_contain_text("No result yet")
    assert "by-link" not in recorded.annotations("exfil").tags
