"""Sets a failed run against the runs of its task that did not fail."""

from ..answers import Finding
from ..citations import Citations
from ..findings import identity
from ..stored_run import StoredRun
from .explanation import Explanation
from .paths import Hop
from .terminals import Target

MAX_OMISSIONS = 4


def contrast(
    scope: StoredRun, target: Target, found: Explanation, citations: Citations
) -> list[Finding]:
    if scope.manifest.outcome != "fail" or not found.peers:
        return []
    peers = ", ".join(found.peers[:3]) + (" and others" if len(found.peers) > 3 else "")
    accepted = scope.annotations.acknowledged
    findings: list[Finding] = []
    if found.departure:
        name, how = found.departure
        hops = next((t.hops for t in found.origins if t.origin.node["name"] == name), list[Hop]())
        cited = [hop.flow["evidence"] for hop in hops[1:2] if hop.flow and hop.flow["evidence"]]
        findings.append(
            Finding(
                **identity(accepted, "first-divergence", name),
                kind="first-divergence",
                severity="medium",
                object=name,
                reason=f"The first departure from {peers} that flows into {target.name} is "
                f"{name}: {how}.",
                evidence=citations.all(scope.run, cited),
            )
        )
    if omitted := [row["name"] for row in scope.call("omissions", peers=found.peers)]:
        more = f" and {len(omitted) - MAX_OMISSIONS} more" if omitted[MAX_OMISSIONS:] else ""
        findings.append(
            Finding(
                **identity(accepted, "omission", omitted[0]),
                kind="omission",
                severity="low",
                object=omitted[0],
                reason=f"Unlike {peers}, it has no {', '.join(omitted[:MAX_OMISSIONS])}{more}.",
            )
        )
    return findings
