"""A run's findings, and the ids of findings and alerts."""

from collections.abc import Mapping

from ..core.errors import InputError, hint
from ..graph.procedures import Row
from ..overlays.findings import id_of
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
    """The id of an alert or finding, and its acknowledgement."""
    id = id_of(kind, object)
    return {"id": id, "acknowledged": accepted.get(id)}


def ids_matching(scope: StoredRun, which: str) -> list[str]:
    raised = [(row["kind"], row["object"]) for row in scope.call("store/raised")]
    named = [(id_of(kind, object), kind, object) for kind, object in raised]
    if ids := [names[0] for names in named if which in names]:
        return ids
    known = sorted({name for names in named for name in names if name})
    raise InputError(f"{scope.run} has no alert or finding {which!r}.{hint(which, known)}")
