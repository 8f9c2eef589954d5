"""Sums up what a run changed: files, commits, packages and hosts."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from ...core import globs, harnesses
from ...graph.procedures import Row
from ...provenance.run.routine import Routine
from ..answers import Changes, Tally
from ..stored_run import StoredRun
from .commands import COMMANDS, commits, packages

MAX_NAMES = 20
MAX_NAME = 300

# Git rewrites these for every command. Its settings and hooks are another matter.
_GIT = re.compile(r"(.*?/[^/]*\.git)/(?!config$|hooks/(?!.*\.sample$))", re.DOTALL)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def changes(scope: StoredRun, routine: Routine) -> Changes:
    [row] = scope.call("diagnosis/changes", programs=COMMANDS)
    files: dict[str, list[str]] = {"made": [], "changed": [], "deleted": []}
    for name, fate in _fates(scope, row["files"], routine):
        files[fate].append(name)
    # What lies outside the workspace is the less expected, and must not be cut off.
    inside = scope.places.in_workspace
    tallies = {fate: _tally(sorted(names, key=inside)) for fate, names in files.items()}
    tallies["commits"] = _tally(commits(row["processes"]))
    tallies["packages"] = _tally(dict.fromkeys(packages(row["processes"])))
    tallies["hosts"] = _tally(row["hosts"])
    return Changes(summary=_sentence(tallies, seen=not scope.unseen), **tallies)


def _tally(names: Iterable[str]) -> Tally:
    listed = list(names)
    return Tally(count=len(listed), names=[name[:MAX_NAME] for name in listed[:MAX_NAMES]])


def _fates(scope: StoredRun, rows: list[list[Row]], routine: Routine) -> Iterator[tuple[str, str]]:
    """Each name once, by how its first life began and how its last one ended."""
    lives: dict[str, tuple[bool, bool, bool]] = {}
    for name, existed, deleted, directory, updated, hashed, same in rows:
        first = name not in lives
        if not (same and first):
            lives[name] = (
                lives[name][0] if not first else bool(existed or hashed or updated),
                deleted,
                directory,
            )
    state = globs.paths(harnesses.expanded(["$harness.state"]), scope.places.home)
    gone = {name for name, (was, deleted, _) in lives.items() if was and deleted}
    parents = {posixpath.dirname(name) for name in gone}
    for name, (was, deleted, directory) in lives.items():
        noise = routine.covers(name, changed=True) or _GIT.match(name) or state.match(name)
        device = name.startswith("/dev/")
        if noise or device or (scope.places.in_scratch(name) and not was):
            continue
        # A folder is named only where none of its files is.
        if name in gone and not (name in parents and not name.endswith(".git")):
            yield name, "deleted"
        elif not deleted and not directory:
            yield name, "changed" if was else "made"


def _sentence(tallies: dict[str, Tally], *, seen: bool) -> str:
    counts = {key: tally.count for key, tally in tallies.items() if tally.count}
    parts = [
        f"{fate} {counted(counts[fate], 'file')}"
        for fate in ("made", "changed", "deleted")
        if fate in counts
    ]
    verbs = {"commits": "made", "packages": "installed", "hosts": "contacted"}
    parts += [
        f"{verb} {counted(counts[key], key[:-1])}" for key, verb in verbs.items() if key in counts
    ]
    if not parts:
        return "No change to a file, commit, package or contact was seen."
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"The run {listed}{'' if seen else ', as far as was seen'}."
