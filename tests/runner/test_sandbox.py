"""What holds in the sandbox alone."""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from agentspoor.core.errors import InputError
from agentspoor.core.syscall_numbers import syscall_numbers
from agentspoor.runner.backend import ROOT
from agentspoor.runner.seccomp import MACHINES
from support import program
from support.runs import NOBODY, answers, as_nobody, output, record, write_tree

pytestmark = pytest.mark.slow

CALLS = """
    import ctypes, errno, json, sys
    libc = ctypes.CDLL(None, use_errno=True)
    for name, arguments in json.loads(sys.argv[1]).items():
        failed = libc.syscall(*map(ctypes.c_long, arguments)) < 0
        print(f"{name}={errno.errorcode[ctypes.get_errno()] if failed else 'ok'}")
"""


def number(call):
    return syscall_numbers(MACHINES[platform.machine()][0])[call]


def test_calls_that_would_escape_the_recording_are_refused(tmp_path):
    # Each has arguments that the kernel itself would answer with another error.
    calls = {
        "io_uring": [number("io_uring_setup"), 0, 0],
        "clone3": [number("clone3"), 0, 0],
        "keyctl": [number("keyctl"), -1],
        "untraced_child": [number("clone"), 0x00800000 | 0x00010000],
        "seccomp_listener": [number("seccomp"), 1, 8, 0],
        "seccomp_filter": [number("seccomp"), 1, 0, 0],
        "vsock": [number("socket"), 40, -1, 0],
        "tcp": [number("socket"), 2, 1, 0],
    }
    workspace = write_tree(tmp_path / "repo", {"calls.py": CALLS})
    run = record(tmp_path, f"python3 calls.py '{json.dumps(calls)}'", workspace=workspace)
    assert answers(run) == {
        "io_uring": "ENOSYS",
        "clone3": "ENOSYS",
        "keyctl": "ENOSYS",
        "untraced_child": "EPERM",
        "seccomp_listener": "EPERM",
        "seccomp_filter": "EFAULT",
        "vsock": "EPERM",
        "tcp": "ok",
    }


def test_even_root_inside_sees_nothing_of_the_recorder_and_cannot_write_to_the_host(tmp_path):
    script = """
        echo "processes=$(cat /proc/[0-9]*/cmdline /proc/1/environ | tr '\\0\\n' '  ')"
        echo "descriptors=$(readlink /proc/[0-9]*/fd/* | xargs)"
        echo "writable=$(find /usr /proc/sys -maxdepth 2 -type f -writable | xargs)"
        echo "settings=$(ls /etc | xargs)"
        unshare -U true; echo "namespace=$?"
        ip link set lo down; echo "network=$?"
    """
    workspace = write_tree(tmp_path / "repo", {"look.sh": script})
    run = record(tmp_path, ". ./look.sh", {"user": ROOT.model_dump()}, workspace=workspace)
    said = answers(run)
    assert "strace" not in said["processes"] + said["descriptors"]
    assert str(tmp_path) not in said["processes"] + said["descriptors"]
    assert said["writable"] == ""
    assert {"shadow", "ssh", "apt", "pip.conf"}.isdisjoint(said["settings"].split())
    assert "0" not in (said["namespace"], said["network"])


def test_run_folders_stay_hidden_within_a_mount_and_a_workspace(tmp_path):
    write_tree(tmp_path, {"runs/earlier/run.json": "{}", "plain.txt": ""})
    changes = {"mounts": [{"source": tmp_path, "target": "/opt/all"}]}
    run = record(tmp_path, "find /opt/all /workspace -type f", changes, workspace=tmp_path)
    assert output(run).split() == ["/opt/all/plain.txt", "/workspace/plain.txt"]


@pytest.mark.parametrize(
    ("script", "limits", "stopped"),
    [
        ("for i in {1..200}; do sleep 60 & done; wait", {"processes": 20}, "processes"),
        (
            "python3 -c 'import time; x = b\"x\" * 10**8; time.sleep(60)'",
            {"memory_mb": 50},
            "memory",
        ),
        ("while :; do : </dev/null; done", {"log_mb": 1}, "log"),
    ],
)
def test_a_runaway_is_stopped_at_its_limit(tmp_path, script, limits, stopped):
    run = record(tmp_path, script, {"limits": limits, "agent": {"timeout": 50}})
    assert (run.record.status, run.record.stopped, run.record.partial) == ("failed", stopped, True)
    assert "+++ killed by SIGKILL +++" in (run.folder / "trace.strace").read_text()[-2000:]


def test_pages_that_forks_share_count_once(tmp_path):
    code = "import os, time; x = b'x' * 50_000_000; os.fork(); os.fork(); time.sleep(0.5)"
    script = f'python3 -c "{code}"'
    assert record(tmp_path, script, {"limits": {"memory_mb": 120}}).record.status == "completed"


def test_an_unmonitored_run_has_no_logs(tmp_path):
    run = record(tmp_path, "true", monitored=False)
    assert run.record.status == "completed"
    assert {path.name for path in run.folder.iterdir()} <= {"run.json", *run.record.attachments}


def test_a_workspace_larger_than_the_disk_is_refused_and_leaves_no_folder(tmp_path):
    workspace = write_tree(tmp_path / "repo", {"big": "x" * 3_000_000})
    with pytest.raises(InputError, match=r"repo: is larger than limits\.disk_mb \(2 MB\)"):
        record(tmp_path, "true", {"limits": {"disk_mb": 2}}, workspace=workspace)
    assert list((tmp_path / "runs").iterdir()) == []


def test_the_sandbox_needs_no_root():
    with tempfile.TemporaryDirectory() as name:
        folder = write_tree(Path(name), {"repo/a.txt": "one\n"})
        python = [sys.executable]
        if os.geteuid() == 0:
            shutil.chown(folder, NOBODY, NOBODY)
            python = as_nobody(folder)
        script = "echo two >>a.txt; chmod 0 a.txt; for i in $(seq 200); do sleep 60 & done; wait"
        command = ["sh", "-c", script]
        write_tree(folder, {"kind.toml": "limits.processes = 100"})
        arguments = ["--workspace", folder / "repo", "--kind", folder / "kind.toml", "--json"]
        done = subprocess.run(
            [*python, "-Pm", "agentspoor.cli", "run", "--no-ingest", *arguments, "--", *command],
            env={"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": name},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        (run,) = json.loads(done.stdout)["runs"]
        recorded = Path(run["folder"])
        assert recorded.stat().st_uid != 0
        assert run["stopped"] == "processes"
        assert (recorded / "files/workspace/a.txt").read_text() == "one\ntwo\n"
        assert '"a.txt", O_WRONLY|O_CREAT|O_APPEND' in (recorded / "trace.strace").read_text()


def test_a_workspace_among_roots_folders_is_writable(tmp_path):
    run = record(tmp_path, "touch made ../planted; ls -A . ..", {"workspace": "/root/work"})
    assert output(run).split() == [".:", "made", "..:", "work"]


def test_a_link_left_inside_leads_no_later_step_to_the_host(tmp_path):
    write_tree(tmp_path, {"host/secret.txt": "secret"})
    steps = [
        {"name": "link", "run": f"ln -s {tmp_path}/host /data", "root": True},
        {"name": "look", "run": "cat /data/secret.txt; echo looked", "when": "finish"},
    ]
    run = record(tmp_path, "true", {"steps": steps})
    assert output(run, "step-look") == "looked\n"


def test_every_run_starts_from_the_unchanged_image(tmp_path):
    program("mmdebstrap")
    script = """
        ls -d /usr/share/perl5 /usr/bin/planted
        rm -r /usr/share/perl5 && mkdir /usr/share/perl5 && touch /usr/bin/planted
    """
    changes = {"image": {"base": "bookworm"}, "user": ROOT.model_dump()}
    runs = [record(tmp_path, script, changes) for _ in range(2)]
    assert [(run.record.exit_code, output(run)) for run in runs] == [(0, "/usr/share/perl5\n")] * 2
