"""A stored run's star graph, with the coverage of its skills."""

from collections import Counter
from statistics import fmean

from ..core.vocabulary import RESOURCE_TYPES
from ..graph.recall import whole_run
from ..overlays.stars import count_leaves
from ..provenance.run.routine import Filter
from .answers import SkillUse, Star
from .stored_run import StoredRun


def star(scope: StoredRun, *, everything: bool = False) -> Star:
    if everything:
        run = whole_run(scope.tx, scope.properties, Filter(), flows=False)
        leaves = count_leaves(run, everything=True)
    else:
        leaves = Counter({(row["type"], row["name"]): row["count"] for row in scope.call("star")})
    ranked = sorted(leaves.items(), key=lambda item: (-item[1], item[0]))
    commands, files, hosts = (
        {n: c for (t, n), c in ranked if t == type} for type in RESOURCE_TYPES
    )
    skills = skill_use(scope)
    return Star(
        run=scope.run,
        commands=commands,
        files=files,
        hosts=hosts,
        skills=skills,
        coverage=mean_coverage(skills),
    )


def skill_use(scope: StoredRun) -> dict[str, SkillUse]:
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
