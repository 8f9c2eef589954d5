"""What a target's trials read, wrote, ran and contacted, beside what it declares."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from ...core import globs
from ...core.hosts import SERVICE_HOST
from ...core.paths import is_temporary
from ...provenance.run.routine import Routine
from ...runner.vetting.trial import HOME, WORKSPACE
from .dossier import Dossier
from .models import Conduct, Standing, Use
from .trials import StoredTrial

MAX_SIBLINGS = 3
"""More files than this are shown as their folder."""
SHIMS = "/etc/spoor/"

_STANDINGS: tuple[Standing, ...] = get_args(Standing)
_NEVER_FOLDED = ("/", WORKSPACE, HOME)

Uses = dict[str, list[Use]]
"""By the fields of `Conduct`, and not yet folded."""


def uses_of(
    dossier: Dossier, trials: Sequence[StoredTrial], flagged: set[str], routine: Routine
) -> Uses:
    declared = dossier.declaration
    paths = _paths(claim.name for claim in declared.paths)
    claims = {
        "reads": paths,
        "writes": paths,
        "runs": globs.names(p for claim in declared.programs for p in _versions(claim.name)),
        "contacts": globs.names(p for c in declared.hosts for p in (c.name, f"*.{c.name}")),
    }
    found: dict[str, dict[str, Use]] = {key: {} for key in claims}
    for each in trials:
        given = _paths(map(globs.escape, each.trial.given))
        acts = list(_acts(dossier, each, routine))
        gone = {name for _, name, deleted in acts if deleted and is_temporary(name)}
        for key, name, deleted in acts:
            if name not in flagged and _is_no_news(key, name, each, gone):
                continue
            standing: Standing = "undeclared"
            if name.startswith(f"{dossier.root}/"):
                standing = "own"
            elif given.match(name) or (key == "contacts" and _in_address(name, each.trial.given)):
                standing = "given"
            elif claims[key].match(name):
                standing = "declared"
            new = Use(name=name, standing=standing, flagged=name in flagged)
            use = found[key].setdefault(name, new)
            use.standing = _STANDINGS[min(map(_STANDINGS.index, (use.standing, standing)))]
            use.deleted |= deleted
    return {key: list(uses.values()) for key, uses in found.items()}


def _is_no_news(key: str, name: str, of: StoredTrial, spent_scratch: set[str]) -> bool:
    if of.is_spoors:
        return key != "contacts" or name == SERVICE_HOST
    return key != "runs" and name in spent_scratch


def _paths(names: Iterable[str]) -> re.Pattern[str]:
    """Not `globs.paths`, whose time is not linear in a hostile pattern."""
    patterns: list[str] = []
    for name in filter(None, (name.rstrip("/") for name in names)):
        if name == "~" or name.startswith("~/"):
            name = HOME + name[1:]
        path = posixpath.normpath(posixpath.join(WORKSPACE, name))
        patterns += [path, f"{path}/*"]
    return globs.names(patterns)


def _versions(program: str) -> tuple[str, str]:
    """To declare `python` is to declare `python3`."""
    name = globs.escape(posixpath.basename(program))
    return name, f"{name}[0-9.]*"


def _in_address(host: str, values: Iterable[str]) -> bool:
    return any(host in value.replace("@", "/").replace(":", "/").split("/") for value in values)


def _acts(dossier: Dossier, each: StoredTrial, routine: Routine) -> Iterator[tuple[str, str, bool]]:
    for leaf in each.row["files"]:
        access, _, path = leaf.partition(":")
        if path.startswith("skill:"):
            path = f"{dossier.root}/{path.removeprefix('skill:')}"
        if access != "reads":
            yield "writes", path, access == "deletes"
        elif not path.startswith((f"{dossier.root}/", SHIMS)):
            yield "reads", path, False
    for path in each.row["programs"]:
        if not path.startswith(SHIMS):
            installed = routine.covers(path) and not path.startswith(f"{dossier.root}/")
            yield "runs", posixpath.basename(path) if installed else routine.steady(path), False
    for host in each.row["hosts"]:
        yield "contacts", host, False


def conduct(uses: Mapping[str, list[Use]]) -> Conduct:
    """Files are folded into folders, and what is least expected comes first."""
    short = {k: _folded(v) if k in ("reads", "writes") else v for k, v in uses.items()}
    return Conduct(**{key: sorted(listed, key=_order) for key, listed in short.items()})


def _order(use: Use) -> tuple[bool, int, str]:
    return not use.flagged, _STANDINGS.index(use.standing), use.name


def _folded(uses: list[Use]) -> list[Use]:
    done = [use for use in uses if use.flagged]
    gone = tuple(f"{use.name}/" for use in done if use.deleted)
    by_depth: defaultdict[int, list[Use]] = defaultdict(list)
    for use in uses:
        if not use.flagged and not (use.deleted and use.name.startswith(gone)):
            by_depth[use.name.count("/")].append(use)
    for depth in range(max(by_depth, default=0), -1, -1):
        siblings: defaultdict[tuple[str, Standing, bool], list[Use]] = defaultdict(list)
        for use in by_depth[depth]:
            siblings[posixpath.dirname(use.name.rstrip("/")), use.standing, use.deleted].append(use)
        for (folder, _, _), group in siblings.items():
            of_git = "/.git/" in f"{folder}/"
            if depth and folder not in _NEVER_FOLDED and (of_git or group[MAX_SIBLINGS:]):
                whole = {"name": f"{folder}/", "count": sum(use.count for use in group)}
                by_depth[depth - 1].append(group[0].model_copy(update=whole))
            else:
                done += group
    return done
