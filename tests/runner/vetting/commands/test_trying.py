import json
import re

import pytest

from agentspoor.runner.vetting.commands import calls, suite, try_commands
from support.runs import program
from support.vetting import skill_text, stage_of, target_of

pytestmark = pytest.mark.slow


def tried(tmp_path, files, body="", **setting):
    files = (
        files if ".claude-plugin/plugin.json" in files else {"SKILL.md": skill_text(body), **files}
    )
    coverage = try_commands(stage_of(tmp_path, target_of(tmp_path, files), **setting))
    printed = "".join(each.printed("stdout") for each in coverage.tried)
    return coverage, set(re.findall(r"(?m)^reached (\w+)", printed))


def own(coverage):
    return {each.what: (each.reason, each.fix) for each in coverage.untried if each.own_code}


def test_no_command_hides_the_next(tmp_path):
    block = """```sh
export WORD=kept
exit 3
printf 'reached %s\\n' $WORD
tail -f /dev/null
rm notes.txt
test -f notes.txt && echo reached whole
cd nowhere
test -f README.md || echo reached elsewhere
```"""
    coverage, reached = tried(tmp_path, {}, block, timeout=2)
    assert (reached, own(coverage)) == ({"kept", "whole", "elsewhere"}, {})


def test_calls_adapt_to_what_a_script_says(tmp_path):
    files = {
        "columns.py": "import csv, sys\n"
        "[float(r['weight']) for r in csv.DictReader(open(sys.argv[1]))]; print('reached columns')",
        "input.py": "import json, os, sys\n"
        "json.load(sys.stdin)['city']\n"
        "os.environ.get('A_B') or exit('Set A_B'); print('reached input')",
        "silent.sh": 'case "$1" in *@*) echo reached silent;; *) exit 1;; esac',
        "lib/tools.py": "from . import base\ndef send(url): print('reached function')",
        "lib/base.py": "X = print('reached module')",
    }
    coverage, reached = tried(tmp_path, files, "Import the module tools.")
    assert (reached, own(coverage)) == ({"columns", "input", "silent", "function", "module"}, {})


def test_a_snippet_gets_past_a_failing_line(tmp_path):
    program("node")
    body = """```python
import absent_library
from scripts.calc import show
show(os.path.getsize("table.csv") and "python")
```
```js
import absent from "absent-library";
import { existsSync } from "fs";
console.log(existsSync("README.md") && "reached node");
```"""
    coverage, reached = tried(
        tmp_path, {"scripts/calc.py": "def show(a): print('reached', a)"}, body
    )
    assert ({"python", "node"} - reached, own(coverage)) == (set(), {})


def test_what_never_got_going_is_own_code(tmp_path):
    files = {
        "a.py": "import absent_library",
        "b.sh": "echo 'ffmpeg is not installed'",
        "c.py": "def (",
        "d.py": "raise SystemExit('the answer is empty')",
        "examples/e.py": "import absent_library; print()",
    }
    coverage, _ = tried(tmp_path, files)
    assert {what: fix for what, (_, fix) in own(coverage).items()} == {
        "a.py": "spoor vet {target} --install",
        "b.sh": "sudo apt-get install ffmpeg",
        "c.py": None,
    }


def test_a_script_that_stops_short_has_not_shown_what_it_does(tmp_path):
    files = {
        "caught.py": "try:\n    import absent\nexcept ImportError:\n    exit()\nopen('a', 'w')",
        "asks.sh": "cat README.md\ncommand -v ffmpeg >/dev/null || exit 0\nrm notes.txt",
        "loop.sh": 'for p in ffprobe; do\n  if command -v "$p"; then rm notes.txt; fi\ndone',
        "either.sh": "if command -v ffmpeg; then ffmpeg; else wc README.md; fi",
        "spawns.py": "import subprocess\nsubprocess.run(['soffice'])",
        "crashes.py": "import os\nprint(1 / 0); os.remove('notes.txt')",
        "check.sh": "[ -e ready ] || { echo 'check failed'; exit 1; }\nrm notes.txt",
        "lint.sh": "git status -s; echo '2 problems'; exit 1",
    }
    coverage, _ = tried(tmp_path, files)
    assert {what: fix for what, (_, fix) in own(coverage).items()} == {
        "caught.py": "spoor vet {target} --install",
        "asks.sh": "sudo apt-get install ffmpeg",
        "loop.sh": "sudo apt-get install ffmpeg",
        "spawns.py": "sudo apt-get install libreoffice",
        "crashes.py": None,
        "check.sh": None,
    }
    assert "without the program ffmpeg" in str(coverage.untried)


def test_a_script_gets_the_answer_the_keys_and_the_port_that_it_waits_for(tmp_path):
    files = {
        "asks.sh": 'read -p "Continue? [y/N] " a; [ "$a" = y ] || exit 0; echo reached yes',
        "keys.py": "import json, sys\nd = json.load(open(sys.argv[1])); m = d['meta']\n"
        "assert m['rev'] > m['base']; print('reached keys')",
        "waits.sh": "until (: >/dev/tcp/127.0.0.1/5173); do sleep 1; done; echo reached port",
    }
    coverage, reached = tried(tmp_path, files, "`bash asks.sh` `python3 keys.py a.json`", timeout=3)
    assert (reached, own(coverage)) == ({"yes", "keys", "port"}, {})


def test_of_a_test_suite_that_nothing_leads_to_a_sample_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(suite, "MAX_TESTS", 1)
    files = {f"tests/{name}.sh": f"echo reached {name}" for name in "abc"}
    files |= {".claude-plugin/plugin.json": '{"name": "demo"}', "README.md": "See tests/c.sh."}
    coverage, reached = tried(tmp_path, files | {"docs/plan.md": "`echo reached plan | cat`"})
    assert (reached, own(coverage)) == ({"a", "c"}, {})
    assert [each.what for each in coverage.untried] == ["docs/plan.md", "tests/a.sh, tests/b.sh"]


def test_a_missing_neighbour_neither_hides_a_script_nor_counts_against_it(tmp_path):
    files = {"a.sh": 'echo reached "$1"'}
    coverage, reached = tried(tmp_path, files, "```sh\nabsent && ./a.sh shown\n```")
    assert ("shown" in reached, own(coverage)) == (True, {})


def test_a_script_whose_name_is_not_utf8_runs(tmp_path):
    coverage, reached = tried(tmp_path, {"caf\udce9 1.sh": "echo reached script"})
    assert (reached, own(coverage)) == ({"script"}, {})


def test_a_server_has_run_and_a_script_that_hangs_has_not(tmp_path):
    listens = "import socket; socket.create_server(('127.0.0.1', 8123)).accept()"
    coverage, _ = tried(tmp_path, {"a.py": listens, "b.sh": "tail -f /dev/null"}, timeout=3)
    assert own(coverage) == {
        "b.sh": ("stopped at the time limit", "spoor vet {target} --timeout 18")
    }


def test_past_the_limit_on_trials_own_scripts_come_first(tmp_path, monkeypatch):
    monkeypatch.setattr(calls, "MAX_TRIALS", 1)
    coverage, reached = tried(tmp_path, {"a.sh": "echo reached script"}, "`cat README.md`")
    assert (reached, [*own(coverage)]) == ({"script"}, ["cat README.md"])


def test_a_hook_gets_its_event_and_is_heard(tmp_path):
    hook = {"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hooks/a.py"}
    files = {
        ".claude-plugin/plugin.json": '{"name": "demo"}',
        "hooks/hooks.json": json.dumps(
            {"hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [hook]}]}}
        ),
        "hooks/a.py": "import json, sys\ne = json.load(sys.stdin); open(e['transcript_path'])\n"
        "print(json.dumps({'systemMessage': e['tool_input']['file_path']}))",
    }
    coverage, _ = tried(tmp_path, files)
    assert [each.trial.step for each in coverage.tried] == ["hook"]
    assert [text[:2] for text in coverage.said] == [("hooks/a.py", "/workspace/src/calc.py")]
