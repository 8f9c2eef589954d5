"""`spoor doctor`, on this machine and on one that lacks things."""

import json

import pytest

from agentspoor.store.doctor import namespace_fix
from support import program
from support.runs import write_tree


def examine(spoor, **env):
    done = spoor("doctor", "--json", env=env, check=False)
    return done.returncode, {check["name"]: check for check in json.loads(done.stdout)["checks"]}


@pytest.mark.slow
def test_a_machine_with_a_working_sandbox_passes(spoor):
    for name in ("bwrap", "strace"):
        program(name)
    status, checks = examine(spoor)
    assert status == 0
    assert checks["trial run"]["ok"]


@pytest.mark.slow
def test_each_lack_comes_with_its_fix(spoor, tmp_path):
    write_tree(tmp_path, {"bwrap": "#!/bin/sh\necho bubblewrap 0.4.1\n", "file": ""})
    (tmp_path / "bwrap").chmod(0o755)
    env = {"PATH": tmp_path, "SPOOR_HOME": tmp_path / "file/home", "SPOOR_JAVA": tmp_path / "no"}
    env["NEO4J_URI"] = None
    status, checks = examine(spoor, **env)
    assert status == 3
    assert {name: checks[name]["fix"] for name in ("bwrap", "strace", "home", "database")} == {
        "bwrap": "sudo apt-get install --only-upgrade bubblewrap",
        "strace": "sudo apt-get install strace",
        "home": 'export SPOOR_HOME="$HOME/spoor-home"',
        "database": "unset SPOOR_JAVA",
    }
    assert (checks["mmdebstrap"]["ok"], checks["mmdebstrap"]["required"]) == (False, False)
    assert "trial run" not in checks
    assert "  sudo apt-get install strace\n" in spoor("doctor", env=env, check=False).stdout


@pytest.mark.parametrize(
    ("value", "fix"),
    [("1\n", "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"), ("0\n", None)],
)
def test_the_setting_that_forbids_namespaces_is_named(tmp_path, value, fix):
    files = {"kernel/apparmor_restrict_unprivileged_userns": value, "user/max_user_namespaces": "9"}
    assert namespace_fix(write_tree(tmp_path, files)) == fix
