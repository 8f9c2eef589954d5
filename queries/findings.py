"""A run's findings, and the ids of findings and alerts."""

import hashlib
from collections.abc import Mapping

from ..core.errors import InputError, hint
from ..graph.procedures import Row
from .answers import Finding
from .citations import Citations
from .stored_run import StoredRun


def findings(scope: StoredRun, citations: Citations) -> list[Finding]:
    accepted = scope.annotations.acknowledged
    rows = scope.call("findings")
    return [finding_of(scope.run, row["finding"], citations, accepted) for row in rows]


def finding_of(
    run: str, finding: Row, citations: Citations, accepted: Mapping[str, str]
) -> Finding:
    """`finding` holds a Finding node's properties."""
    named = identity(accepted, finding["kind"], finding.get("object"))
    cited = {"evidence": citations.all(run, finding["evidence"])}
    return Finding.model_validate(finding | named | cited)


def identity(accepted: Mapping[str, str], kind: str, object: str | None) -> Row:
    """The id of an alert or finding, which outlasts a rebuild, and its acknowledgement."""
    id = hashlib.sha256(f"{kind}\0{object or ''}".encode()).hexdigest()[:8]
    return {"id": id, "acknowledged": accepted.get(id)}


def ids_matching(scope: StoredRun, which: str) -> list[str]:
    raised = [(row["alert"]["rule"], row["alert"]["object"]) for row in scope.call("alerts")]
    raised += [(r["finding"]["kind"], r["finding"].get("object")) for r in scope.call("findings")]
    named = [(identity({}, kind, object)["id"], kind, object) for kind, object in raised]
    if ids := [names[0] for names in named if which in names]:
        return ids
    known = sorted({name for names in named for name in names if name})
    raise InputError(f"{scope.run} has no alert or finding {which!r}.{hint(which, known)}")
