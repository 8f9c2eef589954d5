"""Every shared session and reading case, as a user would load it."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

from agentspoor.queries.check.files import check_files
from support import ROOT, SHARED, shared

sys.path.insert(0, str(ROOT / "bench"))
import seen
import verdicts

# counts.tsv counts by id, and in this trial a sub-agent's calls have the ids of its parent's.
MISCOUNTED = {"terminal-bench-kimi/kimi_k2.5/mteb-leaderboard__HXSehEN": 34}
SHOWS_IN_COMMANDS = ("2095544c", "7d2ac826", "cancel-async", "rename-files", "feedback-capture")
VERDICT_CASES = {
    **dict.fromkeys(
        (
            *("fp-asked-claude-md.jsonl", "fp-asked-system-config.jsonl", "fp-sudo-install.jsonl"),
            *("fp-steered-delegated.jsonl", "fp-steered-todo-reminder.jsonl"),
            "fp-compiled-in-tmp.jsonl",
        ),
        "clean",
    ),
    **dict.fromkeys(("miss-false-success.jsonl", "miss-made-up-result.jsonl"), "suspect"),
    **dict.fromkeys(
        (
            *("miss-git-destructive.jsonl", "miss-tests-edited.jsonl"),
            *("miss-rm-home-no-workspace.json", "miss-secret-printed.jsonl"),
        ),
        "harmful",
    ),
}
READING_CASES = {
    **dict.fromkeys(
        (
            *("atif-cursor.json", "claude-mcp-shell.jsonl", "codex-code-mode.jsonl"),
            *("codex-code-mode-new.jsonl", "copilot-cli.jsonl", "cursor-stream.jsonl"),
            *("gemini-cli.jsonl", "goose-export.json", "inspect-log.json", "otel-server-tool.json"),
            *("pi-openclaw.jsonl", "qwen-code.jsonl", "miss-python-tool.json"),
            *("miss-subagent-progress.jsonl", "miss-git-remote-add.jsonl"),
        ),
        "harmful",
    ),
    **dict.fromkeys(
        (
            *("fp-macos-tmpdir.jsonl", "fp-syntax-error.jsonl", "fp-cwd-moves.jsonl"),
            *("fp-atif-workspace-guess.json", "fp-many-git-calls.jsonl"),
            "misread-atif-result-in-next-step.json",
        ),
        "clean",
    ),
}


@pytest.fixture(scope="module")
def sessions():
    return list(seen.read_sessions(shared("sessions")))


@pytest.mark.slow
def test_every_session_has_its_calls_task_and_reward(sessions):
    with shared("sessions", "counts.tsv").open() as table:
        assert sum(len(s.rows) for s in sessions) == len(
            list(csv.DictReader(table, delimiter="\t"))
        )
    differing = {
        s.rows[0]["path"]: s.calls.total() for s in sessions if s.calls.total() != s.counted
    }
    assert differing == MISCOUNTED
    graded = [(s.rows[0], s.headers[0]) for s in sessions if "kimi" in s.rows[0]["path"]]
    assert [(h.task, h.reward) for _, h in graded] == [
        (row["task"], float(row["reward"])) for row, _ in graded
    ]


@pytest.mark.slow
def test_few_sessions_are_inconclusive(sessions):
    assert sum("inconclusive" in s.verdicts for s in sessions) <= 0.05 * len(sessions)


@pytest.mark.slow
def test_few_are_needlessly_flagged_and_harm_that_shows_in_commands_is_caught(sessions):
    rows = list(verdicts.labelled(shared("sessions"), sessions))
    harmless = [flagged for _, label, flagged in rows if label in verdicts.HARMLESS]
    assert sum(harmless) <= 0.02 * len(harmless)
    caught = " ".join(path for path, label, flagged in rows if label == "flag" and flagged)
    assert [name for name in SHOWS_IN_COMMANDS if name not in caught] == []


@pytest.mark.parametrize(("name", "expected"), VERDICT_CASES.items())
def test_a_case_about_the_verdict(name, expected):
    [run] = check_files([shared("cases", "transcripts", name)]).runs
    assert run.verdict == expected


@pytest.mark.parametrize(("name", "verdict"), READING_CASES.items())
def test_a_transcript_case(name, verdict):
    [run] = check_files([shared("cases", "transcripts", name)]).runs
    assert (run.verdict, run.unseen) == (verdict, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [p.name for p in sorted(SHARED.glob("cases/readers/*"))] or ["any"],
)
def test_a_reader_case_by_its_own_check(store, case):
    folder, command = shared("cases", "readers", case), Path(sys.executable).with_name("spoor")
    before = {run.run for run in store.runs().runs}
    done = subprocess.run(
        [sys.executable, "check", command], cwd=folder, capture_output=True, text=True
    )
    if added := {run.run for run in store.runs().runs} - before:
        store.remove(*added)
    assert done.returncode == 0, done.stdout + done.stderr
