"""What `spoor run --mcp` takes, and what it makes of it for each harness."""

import json
import tomllib

import pytest

from agentspoor.cli.running.servers import given_servers
from agentspoor.core.errors import InputError
from agentspoor.runner.agents import AgentSettings, harness, prepare_agent
from support.runs import write_tree

LAUNCHER = "/etc/spoor/servers/notes.sh"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    notes = {"command": "python3", "args": ["notes.py"], "env": {"KEY": "${NOTES_KEY}"}}
    files = {
        "notes/.mcp.json": json.dumps({"mcpServers": {"notes": notes}}),
        "notes/notes.py": "",
        "remote.json": json.dumps({"mcpServers": {"far": {"url": "https://mcp.test/"}}}),
        "skill/SKILL.md": "---\nname: skill\ndescription: Does a job.\n---\n",
    }
    monkeypatch.chdir(write_tree(tmp_path / "project", files))


@pytest.mark.parametrize("given", ["notes", "notes/.mcp.json", "python3 notes/notes.py"])
def test_a_folder_a_file_or_a_command(given):
    with given_servers([given]) as [server]:
        assert (server.folder / server.file).name == "notes.py"
        assert (server.folder / server.file).is_file()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["absent.json"], "no such file"),
        (["remote.json"], "is remote"),
        (["skill"], "declares no MCP server"),
        (["notes", "notes"], "two MCP servers are named"),
        (["python3 'open"], "No closing quotation"),
        ([" "], "is empty"),
    ],
)
def test_bad_input_is_refused(given, cause):
    with pytest.raises(InputError, match=cause), given_servers(given):
        pass


def files_of(agent):
    with given_servers(["notes"]) as servers:
        settings = AgentSettings(name=agent)
        return prepare_agent(settings, home="/h", workdir="/w", prompt="go", servers=servers).files


def test_each_harness_is_told_of_the_launcher(monkeypatch):
    monkeypatch.setattr(harness, "_mounts", lambda *_: {})
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "dummy-key")
    codex = tomllib.loads(files_of("codex")["/h/.codex/config.toml"].decode())
    assert codex["mcp_servers"]["notes"]["env_vars"] == ["NOTES_KEY"]
    assert codex["model_provider"] == "gateway"
    opencode = json.loads(files_of("opencode")["/h/.config/opencode/opencode.json"])
    assert opencode["mcp"]["notes"]["command"] == ["/bin/sh", LAUNCHER]
    claude = files_of("claude-code")
    assert json.loads(claude["/h/.claude.json"])["mcpServers"]["notes"]["args"] == [LAUNCHER]
    assert claude[LAUNCHER].endswith(b"python3 notes.py\n")


def test_a_plain_command_takes_no_server():
    with pytest.raises(InputError, match="needs an --agent"):
        files_of("command")
