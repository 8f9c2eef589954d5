"""A command that the machine fails ends with status 3 and a plain message, and loses nothing."""

import os
import random
import socket
import subprocess
import sys

import pytest

from agentspoor.store.upkeep.verify import verify
from support import lacking, program

pytestmark = pytest.mark.slow

SPOOR = [sys.executable, "-P", "-m", "agentspoor.cli"]


@pytest.fixture
def earlier(external, leak):
    """A store with one run, which must come through each test unchanged."""
    external.ingest([leak("earlier")])
    before = external.diagnose("earlier")
    yield external
    assert external.diagnose("earlier") == before
    assert verify(external, ["earlier"]).passed


def assert_told(done, message):
    assert done.returncode == 3, done.stderr
    assert done.stderr.startswith("spoor: ")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def unshared(*options):
    command = [program("unshare"), *options]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        lacking("needs user and mount namespaces")
    return command


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


def test_a_full_disk_under_the_evidence(earlier, leak, tmp_path):
    big, disk = leak("big"), tmp_path / "disk"
    with (big / "trace.strace").open("a") as log:
        log.write(f'101 1700000001.0 unlink("/{random.Random(0).randbytes(2**20).hex()}") = 0\n')
    disk.mkdir()
    script = """
        disk=$0 run=$1; shift
        mount -t tmpfs -o size=256k small "$disk" && cp -a "$SPOOR_HOME/." "$disk" || exit 9
        export SPOOR_HOME=$disk
        "$@" ingest "$run"; failed=$?
        "$@" verify >&2 || exit 8
        mount -o remount,size=16m "$disk" && "$@" ingest "$run" >&2 || exit 7
        exit $failed
    """
    done = run(*unshared("--map-root-user", "--mount"), "sh", "-c", script, disk, big, *SPOOR)
    assert_told(done, "No space left on device")
    assert "Verified 1 run." in done.stderr


def test_a_read_only_home_still_answers_and_refuses_changes(earlier, leak):
    as_user = unshared("--map-user=1000", "--map-group=1000") if os.getuid() == 0 else []
    home = earlier.evidence.root.parent
    run("chmod", "-R", "a-w", home)
    try:
        for change in (["ingest", leak()], ["rm", "earlier", "--yes"]):
            done = run(*as_user, *SPOOR, *change)
            assert_told(done, "Permission denied")
            assert str(home) in done.stderr
        assert "Verified 1 run." in run(*as_user, *SPOOR, "verify").stdout
    finally:
        run("chmod", "-R", "u+w", home)


def test_a_taken_port(earlier, spoor):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_told(spoor("serve", "--port", port, check=False), str(port))


def test_a_wrong_password_or_an_unreachable_server_removes_nothing(earlier, spoor):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nowhere = f"neo4j://127.0.0.1:{unused.getsockname()[1]}"
        for env, message in [
            ({"NEO4J_PASSWORD": "wrong"}, "refused the login"),
            ({"NEO4J_URI": nowhere}, "cannot reach the database"),
        ]:
            assert_told(spoor("rm", "earlier", "--yes", env=env, check=False), message)
