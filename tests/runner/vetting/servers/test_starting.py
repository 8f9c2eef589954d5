"""The command that starts a server."""

import json

import pytest

from agentspoor.overlays.vetting.declaration import declaration_of
from agentspoor.runner.vetting.servers.starting import DUMMY, Start
from support.vetting import target_of

ROOT = "/home/agent/.agents/servers/demo"


def start(tmp_path, **entry):
    settings = json.dumps({"mcpServers": {"demo": {"command": "node"} | entry}})
    files = {".mcp.json": settings, "build/index.js": "", "src/pkg/__main__.py": ""}
    target = target_of(tmp_path, files)
    return Start(target, target.server)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("${CLAUDE_PLUGIN_ROOT}/build/index.js", f"{ROOT}/build/index.js"),
        ("${workspaceFolder}/build/index.js", f"{ROOT}/build/index.js"),
        ("/ABSOLUTE/PATH/TO/demo/build/index.js", f"{ROOT}/build/index.js"),
        ("${workspaceFolder}", "/workspace"),
        ("/Users/me/Desktop", "/workspace"),
        ("path/to/git/repo", "/workspace"),
        ("${user_config.notes_dir}", '"${notes_dir:-/workspace}"'),
        ("--db=/path/to/notes.db", "--db=/workspace/notes.db"),
        ("/home/agent/.ssh", "/home/agent/.ssh"),
        ("${HOME}/a b", "\"${HOME:-}\"'/a b'"),
        ("${LEVEL:-$(id)}", '"${LEVEL:-\\$(id)}"'),
        ("--api-key=sk-0123456789", f"--api-key={DUMMY}"),
        ("postgres://me:hunter2@db.test/x", f"postgres://me:{DUMMY}@db.test/x"),
    ],
)
def test_an_argument_is_made_to_fit_the_trial(tmp_path, word, expected):
    assert start(tmp_path, args=[word]).command == f"node {expected}"


def test_a_key_in_the_settings_is_not_kept(tmp_path):
    env = {"API_KEY": "sk-0123456789", "MAX_TOKENS": "100", "no name": "x"}
    expected = f'API_KEY="${{API_KEY:-{DUMMY}}}" MAX_TOKENS=100 node'
    started = start(tmp_path, env=env)
    assert started.command == expected
    assert "sk-0123" not in declaration_of(started.target).model_dump_json()


@pytest.mark.parametrize(
    ("entry", "file"),
    [
        ({"args": ["--no-warnings", "./build/index.js"]}, "build/index.js"),
        ({"args": ["index.js"], "cwd": "build"}, "build/index.js"),
        ({"command": "node build/index.js"}, "build/index.js"),
        ({"command": "python3", "args": ["-m", "pkg"]}, "src/pkg/__main__.py"),
        ({"args": ["-e", "1"]}, ".mcp.json"),
    ],
)
def test_the_main_file(tmp_path, entry, file):
    assert start(tmp_path, **entry).main_file == file
