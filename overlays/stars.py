"""Star graphs: a run reduced to counted commands, file accesses and hosts."""

import posixpath
from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from ..graph.procedures import Row, call
from ..queries.answers import SkillUse, Star
from .noise import Noise
from .scope import Act, RunScope

TYPES = ("commands", "files", "hosts")
MAX_LEAF_NAME = 1500

_ACCESS = {
    "READ": "reads",
    "WROTE": "writes",
    "DELETED": "deletes",
    "RENAMED": "renames",
    "CHANGED": "changes",
}

Leaves = Counter[tuple[str, str]]


def count_leaves(acts: Iterable[Act], noise: Noise | None) -> Leaves:
    """With no `noise`, nothing is left out and names stay as they were."""
    leaves: Leaves = Counter()
    known: dict[tuple[str, str, str | None], tuple[str, str] | None] = {}
    for act in acts:
        # What a call is credited with inside the harness is among the harness's own acts too.
        if noise is None and act.edge["grade"] == "inferred":
            continue
        if act.edge.get("error") or not act.edge["count"]:
            continue
        # Many processes open the same files, and only a command's leaf depends on the process.
        key = act.verb, act.object["id"], act.edge.get("spelled")
        if act.verb == "EXECUTED" or key not in known:
            known[key] = _leaf(act, noise)
        if leaf := known[key]:
            leaves[leaf[0], leaf[1][:MAX_LEAF_NAME]] += act.edge["count"]
    return leaves


def _leaf(act: Act, noise: Noise | None) -> tuple[str, str] | None:
    if act.verb == "CONNECTED":
        shown = ("remote",) if noise else ("remote", "model")
        contact = act.object.get("protocol") != "dns" and not act.object["inbound"]
        return ("hosts", act.name) if contact and act.object["scope"] in shown else None
    if act.verb == "EXECUTED":
        started = act.edge.get("how") not in ("script", "stdin")
        return ("commands", _command(act.actor, noise)) if started else None
    if act.verb not in _ACCESS:
        return None
    path = act.edge.get("spelled") or act.name
    if noise and _is_routine(act, path, noise):
        return None
    return "files", file_leaf(_ACCESS[act.verb], path, act.object.get("skill_file"), noise)


def _is_routine(act: Act, path: str, noise: Noise) -> bool:
    if act.object["directory"]:
        return act.verb in ("READ", "WROTE") or noise.hides(path, changed=True)
    if act.object.get("skill") and act.object.get("existed"):
        return False
    return noise.hides(path, changed=act.verb != "READ")


def file_leaf(access: str, path: str, skill_file: str | None, noise: Noise | None) -> str:
    if skill_file:
        return f"{access}:skill:{skill_file}"
    return f"{access}:{noise.steady(path) if noise else path}"


def _command(process: Row, noise: Noise | None) -> str:
    operand = process.get("operand")
    if not operand:
        return process["program"]
    return f"{process['program']}:{posixpath.basename(noise.steady(operand) if noise else operand)}"


def write_star(scope: RunScope, leaves: Leaves) -> None:
    if scope.is_new and not leaves:
        return
    totals: Counter[str] = Counter()
    for (type, _), count in leaves.items():
        totals[type] += count
    rows = [
        {"type": type, "name": name, "count": count, "share": count / totals[type]}
        for (type, name), count in sorted(leaves.items())
    ]
    [row] = scope.call("store/write_star", leaves=rows)
    if row["before"]:
        call(scope.tx, "store/drop_unused", nodes=row["before"])


def star(scope: RunScope, *, everything: bool = False) -> Star:
    if everything:
        leaves = count_leaves(scope.acts(["tool", "harness", "background"]), None)
    else:
        leaves = Counter({(row["type"], row["name"]): row["count"] for row in scope.call("star")})
    ranked = sorted(leaves.items(), key=lambda item: (-item[1], item[0]))
    commands, files, hosts = ({n: c for (t, n), c in ranked if t == type} for type in TYPES)
    skills = skill_use(scope)
    return Star(
        run=scope.run,
        commands=commands,
        files=files,
        hosts=hosts,
        skills=skills,
        coverage=mean_coverage(skills),
    )


def skill_use(scope: RunScope) -> dict[str, SkillUse]:
    return {
        row["skill"]: SkillUse(
            used=row["used"],
            unused=[file for file in row["files"] if file not in row["used"]],
            coverage=row["coverage"],
        )
        for row in scope.call("coverage")
    }


def mean_coverage(skills: dict[str, SkillUse]) -> float | None:
    shares = [use.coverage for use in skills.values() if use.coverage is not None]
    return fmean(shares) if shares else None
