"""Runs the `build` script of a package that does not hold the program that it names."""

import posixpath
from dataclasses import replace
from pathlib import Path

from ...plan import Export
from ..stage import Stage
from ..target import Target
from ..trial import Coverage, Untried
from .documents import beside, document, is_own, own_named, pairs, strings
from .scripts import npm_trial, roomy, shortfalls
from .tree import BadTree, unpack

SECONDS = 180


def build(stage: Stage, tree: Path) -> Coverage:
    """`tree` gets the files that the build adds. It cannot replace one of the target's."""
    target = stage.target
    unbuilt = (file for file in own_named(target, "package.json") if _is_unbuilt(target, file))
    if not (file := next(unbuilt, None)):
        return Coverage()
    scripts = dict(pairs(document(target, file), "scripts"))
    names = [name for name in ("prebuild", "build", "postbuild") if name in scripts]
    export = Export(target.root, tree.with_suffix(".tar"))
    limit = {"agent": {"timeout": max(stage.setting.timeout or 0, SECONDS)}, "limits": roomy(stage)}
    (tried,) = stage.run([replace(npm_trial(target, file, names), changes=limit, export=export)])
    coverage = Coverage([tried], [*shortfalls(stage, tried)])
    try:
        unpack(export.archive, tree, lambda name: is_own(name) and name not in target.files)
    except BadTree as error:
        reason = f"it could not be copied out: {error}"
        coverage.untried.append(Untried(what="what the build made", reason=reason, file=file))
    return coverage


def _is_unbuilt(target: Target, file: str) -> bool:
    package = document(target, file)
    entries = [*strings(package, "main"), *strings(package, "bin")]
    entries += [path for _, path in pairs(package, "bin")]
    started = target.server.command if target.server else ()
    programs = [beside(file, entry) for entry in entries if entry.endswith("js")]
    programs += [
        posixpath.normpath(word.removeprefix(f"{target.root}/"))
        for word in started
        if word.endswith((".js", ".mjs", ".cjs"))
    ]
    has_script = bool(strings(package, "scripts", "build"))
    return has_script and any(program not in target.files for program in programs)
