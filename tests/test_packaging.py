"""spoor works from a wheel, outside the checkout."""

import subprocess
import sys
import zipfile

import pytest

from support import ROOT, program

pytestmark = pytest.mark.slow

LAYERS = [path.parent.name for path in ROOT.glob("*/__init__.py")]


def test_the_demo_runs_from_a_wheel_built_from_a_git_url(recorded, spoor, tmp_path):
    tracked = subprocess.run(
        [program("git"), "-C", ROOT, "ls-tree", "-r", "--name-only", "HEAD", *LAYERS],
        capture_output=True,
        text=True,
    ).stdout.split("\n")[:-1]
    source = f"git+file://{ROOT}" if tracked else str(ROOT)
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path]
    subprocess.run([*pip, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name.removeprefix("agentspoor/") for name in wheel.namelist()}
        wheel.extractall(tmp_path / "site")
    assert set(tracked) <= shipped
    assert not any(name.startswith(("tests/", "bench/", "docs/")) for name in shipped)
    away = {"PYTHONPATH": tmp_path / "site", "PYTHONVERBOSE": "1"}
    done = spoor("demo", env=away, cwd=tmp_path)
    assert f"{tmp_path}/site/agentspoor/store/store.py" in done.stderr
    for expected in ("exfil: HARMFUL", "Similarity of 3 runs", "Try next"):
        assert expected in done.stdout
