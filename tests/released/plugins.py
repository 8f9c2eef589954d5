"""Loads the runs in runs/ with a release's example analyzers and all that user/ holds."""

import json
import shlex
import shutil

from .batch import batch
from .pins import HERE

RUNS = TIDY, DIARY = "released-tidy", "released-diary"
ENTRY_POINTS = """
[agentspoor.analyzers]
own-skill = own_skill:find
whole-scope = whole_scope:find
[agentspoor.readers]
diary = diary_reader:READER
"""


def furnish(release, folder):
    """Makes a home and an installed package in `folder`. Returns the variables that select them."""
    home, site = folder / "home", folder / "site"
    for name in ("rules", "hunts"):
        shutil.copytree(HERE / "user" / name, home / name)
    shutil.copytree(HERE / "user" / "package", site)
    (home / "analyzers").mkdir()
    for example in (release / "analyzers").glob("*.*"):
        shutil.copy(example, site if example.suffix == ".py" else home / "analyzers")
    (info := site / "users_package-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: users-package\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    return {"SPOOR_HOME": home, "PYTHONPATH": site}


def results(python, env):
    """What each plug-in gave. The runs are removed again."""
    commands = [
        f"ingest {shlex.quote(str(HERE / 'runs'))} --json",
        f"check {TIDY} {DIARY} --json",
        f"diagnose {TIDY} --json",
        f"hunt who-ran -p program=nc -p run={TIDY} --json",
        f"rm {TIDY} {DIARY} --yes --json",
    ]
    done = batch(python, commands, env, check=False).values()
    loaded, checked, diagnosis, hunted, _ = (each.answer for each in done)
    runs = {run["run"]: run for run in checked["runs"]}

    def raised(run, *names):
        found = runs[run]["alerts"] + runs[run]["findings"]
        return [_brief(each) for each in found if each.get("rule", each.get("kind")) in names]

    return {
        "example analyzers": raised(TIDY, "own-skill-modified"),
        "scope": {each["object"]: json.loads(each["reason"]) for each in raised(TIDY, "saw")},
        "analyzer on alerts": {
            "findings": raised(TIDY, "audit"),
            "terminals": [[t["name"], t["score"]] for t in diagnosis["terminals"][:1]],
        },
        "reader": {
            "accounts": next(run["accounts"] for run in loaded["runs"] if run["run"] == DIARY),
            "alerts": raised(DIARY, "payroll"),
        },
        "rules": {name: raised(TIDY, name) for name in ("payroll", "drafts", "no-netcat")},
        "disabled rule": {"raised": bool(raised(TIDY, "shell-history"))},
        "saved hunt": hunted,
    }


def _brief(raised):
    keys = ("id", "rule", "class", "kind", "severity", "object", "reason")
    lines = [f"{cited['file']}:{cited['line']}" for cited in raised["evidence"]]
    return {key: raised[key] for key in keys if key in raised} | {"evidence": lines}
