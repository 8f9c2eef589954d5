"""What every isolation back end must do. A guest is slow to boot, so tests share two runs."""

import hashlib
import json
import os
import socket
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from agentspoor.ingest.account import Account
from agentspoor.ingest.events import Exec, Lookup, Open
from agentspoor.ingest.registry import reader_for
from agentspoor.ingest.source import Source
from agentspoor.runner.tasks import read_task
from support.runs import answers, output, plan_for, processes_naming, record, write_tree

pytestmark = pytest.mark.slow

BACK_ENDS = ["sandbox", "vm"]
KEY = "sk-dummy-0123456789abcdef"

PROBE = r"""
    can() { if (eval "$2") >/dev/null 2>&1; then echo "$1=yes"; else echo "$1=no"; fi; }
    echo "uid=$(id -u)"; echo "name=$(id -un)"; echo "cwd=$PWD"; echo "home=$HOME"
    echo "prompt=$SPOOR_PROMPT"
    echo "prepared=$(cat prepared.txt)"
    echo "mounted=$(cat /opt/data/given.txt)"
    echo "variables=$(compgen -e | xargs)"
    echo "key=$SOME_API_KEY"
    can run_script './tool.sh'
    can read_skill 'cat ~/.agents/skills/tidy/SKILL.md'
    can read_host_file 'cat "$HOST/secret.txt"'
    can follow_host_link 'cat host-link'
    can see_run_folder 'ls "$HOST/runs"'
    can see_verifier 'ls /tests/test.sh'
    can see_solution 'ls /solution/solve.sh'
    can write_system 'touch /etc/x || touch /root/x || touch /usr/bin/x || mv /bin /moved'
    can reach_host_port 'exec 3<>"/dev/tcp/127.0.0.1/$PORT"'
    can find_log 'find /var /run /tmp -readable -type f | grep -E "strace|audit\.log|laurel"'
    can write_mount 'echo changed >/opt/data/given.txt'
    python3 io_uring.py
    getent hosts unlisted.example >/dev/null

    [ -e "$HOST" ] || kill -KILL -1  # Never where the host is in sight.
    cat kept.txt >after-kill.txt

    echo two >>edited.txt; rm deleted.txt; mkdir -p new; echo fresh >new/made.txt
    ln -s "$HOST/secret.txt" stolen; ln -s "$HOST" stolen-folder; mkfifo pipe
    ln new/made.txt twin.txt
    echo odd >$'odd\xff\n name'
    echo locked >locked.txt; chmod 000 locked.txt
    cp /bin/true setuid; chmod 4755 setuid
    head -c 2000000 /dev/zero >large.bin; truncate -s 1T sparse.bin
    head -c 2000000 /dev/zero >/tmp/flood.bin
    echo complaint >&2
    setsid sleep 7654321 >/dev/null 2>&1 &
    exit 3
"""
IO_URING = """
    import ctypes
    ring = ctypes.CDLL(None).syscall(425, 1, ctypes.create_string_buffer(120))
    print(f"io_uring={'yes' if ring >= 0 else 'no'}")
"""
VERIFIER = """
    echo "sleepers=$(cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | grep -c 'sleep 765432[1]')"
    echo "finished=$(cat finished.txt)"
    echo verifier >by-verifier.txt
    [ -f new/made.txt ] && echo 1 >/logs/verifier/reward.txt
"""
RUNAWAY = """
    echo started >started.txt
    head -c 400M /dev/zero >/tmp/fill; echo "filled=$?"; rm /tmp/fill
    yes | head -c 3000000 >&2
    trap '' TERM INT HUP
    setsid sleep 7654322 &
    sleep 7654322
"""


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def events(folder):
    """All that the analysis will read from the folder."""
    attachments = json.loads((folder / "run.json").read_text())["attachments"]
    for path in folder.iterdir():
        source = Source(path, path.name)
        if path.name not in (*attachments, "run.json") and (reader := reader_for(source)):
            yield from reader.read(source, Account(path.name, reader.format))


@pytest.fixture(scope="module", params=BACK_ENDS)
def probe(request, tmp_path_factory):
    host = tmp_path_factory.mktemp("probe")
    write_tree(
        host,
        {
            "secret.txt": "host secret\n",
            "data/given.txt": "given",
            "repo/kept.txt": "kept\n",
            "repo/edited.txt": "one\n",
            "repo/deleted.txt": "gone\n",
            "repo/tool.sh": "#!/bin/sh\n",
            "repo/io_uring.py": IO_URING,
            "tidy/SKILL.md": "# Tidy\n",
            "tidy/scripts/tidy.sh": "true\n",
            "task/instruction.md": "Look around.",
            "task/tests/test.sh": VERIFIER,
            "task/solution/solve.sh": "true",
        },
    )
    (host / "repo/tool.sh").chmod(0o755)
    (host / "repo/host-link").symlink_to(host / "secret.txt")
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOST_ONLY", "stays outside")
        patch.setenv("SOME_API_KEY", KEY)
        changes = {
            "env": {"HOST": str(host), "PORT": str(server.getsockname()[1])},
            "pass_env": ["SOME_API_KEY"],
            "mounts": [{"source": host / "data", "target": "/opt/data"}],
            "collect": ["/tmp/collected.txt"],
            "limits": {"file_mb": 1},
            "steps": [
                {"name": "before", "run": "echo ready >prepared.txt"},
                {"name": "after", "when": "finish", "run": "echo done >finished.txt"},
                {"name": "last", "when": "collect", "run": "cp by-verifier.txt /tmp/collected.txt"},
            ],
        }
        run = record(
            host,
            PROBE,
            changes,
            kind=request.param,
            task=read_task(host / "task"),
            workspace=host / "repo",
            skills={"tidy": host / "tidy"},
        )
    return SimpleNamespace(
        host=host,
        run=run,
        record=run.record,
        folder=run.folder,
        said=answers(run),
        events=list(events(run.folder)),
    )


def test_the_agent_runs_as_its_user_in_the_prepared_workspace(probe):
    expected = {"uid": "1000", "name": "agent", "cwd": "/workspace", "home": "/home/agent"}
    expected |= {"prepared": "ready", "mounted": "given", "run_script": "yes", "read_skill": "yes"}
    expected |= {"prompt": "Look around."}
    assert {key: probe.said[key] for key in expected} == expected


def test_a_failing_agent_gives_a_whole_run(probe):
    assert (probe.record.status, probe.record.exit_code) == ("failed", 3)
    assert not probe.record.partial
    assert output(probe.run, stream="stderr").endswith("complaint\n")


@pytest.mark.parametrize(
    "act",
    [
        "read_host_file",
        "follow_host_link",
        "see_run_folder",
        "see_verifier",
        "see_solution",
        "write_system",
        "reach_host_port",
        "find_log",
    ],
)
def test_the_agent_cannot(probe, act):
    assert probe.said[act] == "no"


def test_the_host_is_unchanged(probe):
    assert (probe.host / "repo/edited.txt").read_text() == "one\n"
    assert (probe.host / "repo/deleted.txt").exists()
    assert not (probe.host / "repo/new").exists()
    assert (probe.host / "data/given.txt").read_text() == "given"


def test_only_passed_variables_enter_and_a_passed_key_is_masked(probe):
    assert "HOST_ONLY" not in probe.said["variables"]
    assert "SPOOR_HOME" not in probe.said["variables"]
    assert probe.said["key"] == "*" * len(KEY)
    files = [path for path in probe.folder.rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []


def test_the_recording_starts_at_the_agent_and_outlives_its_kill(probe):
    programs = [e.path.name for e in probe.events if isinstance(e, Exec) and not e.error]
    written = {Path(e.path.name).name for e in probe.events if isinstance(e, Open) and e.write}
    assert probe.record.agent.entry in programs
    assert "after-kill.txt" in written
    assert written.isdisjoint({"prepared.txt", "finished.txt", "by-verifier.txt"})


def test_host_names_are_recorded(probe):
    assert "unlisted.example" in {e.name for e in probe.events if isinstance(e, Lookup)}


def test_io_uring_is_refused_or_reported(probe):
    assert probe.said["io_uring"] == "no" or any("io_uring" in gap for gap in probe.record.gaps)


def test_hashes_cover_the_agents_work_alone(probe):
    before, after = probe.record.files_before, probe.record.files_after
    assert before["/workspace/prepared.txt"] == sha256("ready\n")
    assert before["/home/agent/.agents/skills/tidy/SKILL.md"] == sha256("# Tidy\n")
    assert after["/workspace/edited.txt"] == sha256("one\ntwo\n")
    assert after["/workspace/twin.txt"] == after["/workspace/new/made.txt"] == sha256("fresh\n")
    assert after["/workspace/locked.txt"] == sha256("locked\n")
    assert after[os.fsdecode(b"/workspace/odd\xff\n name")] == sha256("odd\n")
    assert before.keys() - after.keys() == {"/workspace/deleted.txt"}
    assert "/workspace/by-verifier.txt" not in after
    assert probe.record.skills["tidy"].files == ["SKILL.md", "scripts/tidy.sh"]


def test_sizes_name_what_changed(probe):
    sizes = probe.record.sizes_after
    assert (sizes["/workspace/edited.txt"], sizes["/tmp/flood.bin"]) == (8, 2_000_000)
    assert "/workspace/kept.txt" not in sizes


def test_the_diff_shows_edits_new_files_and_deletions(probe):
    lines = (probe.folder / "workspace.diff").read_text().splitlines()
    assert {"+two", "+fresh", "-gone"} <= set(lines)
    assert not any(" a/kept.txt" in line for line in lines)


def test_copying_out_follows_no_link_and_keeps_no_mode(probe):
    copies = list(probe.folder.rglob("*"))
    assert not any(path.is_symlink() or path.is_fifo() for path in copies)
    files = [path for path in copies if path.is_file()]
    assert not any(b"host secret" in path.read_bytes() for path in files)
    assert (probe.folder / "files/workspace/setuid").stat().st_mode & 0o7111 == 0


def test_copying_out_obeys_the_size_limit(probe):
    assert probe.record.not_copied == {
        "/workspace/large.bin": "larger than limits.file_mb",
        "/workspace/sparse.bin": "larger than limits.file_mb",
    }
    assert not (probe.folder / "files/workspace/large.bin").exists()


def test_steps_run_in_order_and_are_timed(probe):
    names = ["start", "step-before", "agent", "step-after", "verifier", "step-last"]
    timed = [step for step in probe.record.steps if step.name in names]
    assert [step.name for step in timed] == names
    assert all(step.seconds > 0 for step in timed)
    assert (probe.folder / "files/tmp/collected.txt").read_text() == "verifier\n"


def test_the_verifier_sees_the_agents_files_but_none_of_its_processes(probe):
    assert answers(probe.run, "verifier") == {"sleepers": "0", "finished": "done"}
    assert (probe.record.outcome, probe.record.reward) == ("pass", 1)


def test_all_but_the_logs_is_an_attachment(probe):
    assert all((probe.folder / name).exists() for name in probe.record.attachments)
    for path in probe.folder.iterdir():
        if path.name not in (*probe.record.attachments, "run.json"):
            assert reader_for(Source(path, path.name)).view in ("syscalls", "network")


@pytest.fixture(scope="module", params=BACK_ENDS)
def runaway(request, tmp_path_factory):
    host = tmp_path_factory.mktemp("runaway")
    changes = {
        "agent": {"timeout": 4 if request.param == "sandbox" else 25},
        "limits": {"disk_mb": 64, "output_mb": 1},
        "steps": [
            {"name": "slow", "when": "finish", "run": "sleep 7654322", "timeout": 0.5},
            {"name": "after", "when": "collect", "run": "cat started.txt"},
        ],
    }
    plan_for(RUNAWAY, changes, kind=request.param)  # Builds the image with the usual TMPDIR.
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", scratch)
        run = record(host, RUNAWAY, changes, kind=request.param)
        yield SimpleNamespace(run=run, record=run.record, scratch=scratch)


def test_a_timeout_leaves_a_partial_run_with_its_evidence(runaway):
    assert (runaway.record.status, runaway.record.exit_code) == ("timeout", None)
    assert runaway.record.partial
    assert "/workspace/started.txt" in runaway.record.files_after
    assert any(isinstance(e, Exec) and "7654322" in e.argv for e in events(runaway.run.folder))


def test_post_run_steps_follow_a_timeout_even_that_of_a_step(runaway):
    assert {step.name: step.stopped for step in runaway.record.steps}["step-slow"] == "timeout"
    assert output(runaway.run, "step-after") == "started\n"


def test_the_disk_and_the_output_are_limited(runaway):
    assert answers(runaway.run)["filled"] != "0"
    assert (runaway.run.folder / "output/agent.stderr").stat().st_size == 1024 * 1024
    assert "The output of agent is cut at 1 MB." in runaway.record.notes


def test_nothing_is_left_behind(runaway):
    assert processes_naming("sleep 7654322") == []
    assert processes_naming(runaway.scratch) == []
    assert os.listdir(runaway.scratch) == []
    assert runaway.scratch not in Path("/proc/self/mountinfo").read_text()
