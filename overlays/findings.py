"""Stores what analyzers find, and reads it back."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..core.errors import InputError
from ..core.values import stored
from ..core.vocabulary import Severity
from ..graph.procedures import Row
from ..queries.answers import Finding
from ..queries.citations import Citations
from .scope import RunScope, hint


@dataclass(frozen=True)
class Found:
    """A finding as an analyzer gives it."""

    kind: str
    severity: Severity
    reason: str
    object: str | None = None
    evidence: list[str] = field(default_factory=list[str])
    """`file:line` references, as nodes and edges hold them."""
    about: list[str] = field(default_factory=list[str])
    """The element ids of the nodes that it is about."""
    score: float | None = None
    """With a score, those nodes become a terminal of the diagnosis."""


def write_findings(scope: RunScope, analyzer: str, found: Iterable[Found]) -> None:
    rows: list[Row] = []
    for rank, finding in enumerate(found):
        properties = stored((vars(finding) | {"rank": rank, "about": None}).items())
        rows.append({"properties": properties, "about": finding.about})
    scope.call("store/write_findings", analyzer=analyzer, findings=rows)


def findings(scope: RunScope, citations: Citations) -> list[Finding]:
    return [
        Finding.model_validate(
            finding
            | identity(scope, finding["kind"], finding.get("object"))
            | {"evidence": citations.all(scope.run, finding["evidence"])}
        )
        for finding in (row["finding"] for row in scope.call("findings"))
    ]


def identity(scope: RunScope, kind: str, object: str | None) -> Row:
    """The id of an alert or finding, which outlasts a rebuild, and its acknowledgement."""
    id = hashlib.sha256(f"{kind}\0{object or ''}".encode()).hexdigest()[:8]
    return {"id": id, "acknowledged": scope.annotations.acknowledged.get(id)}


def ids_matching(scope: RunScope, which: str) -> list[str]:
    raised = [(row["alert"]["rule"], row["alert"]["object"]) for row in scope.call("alerts")]
    raised += [(r["finding"]["kind"], r["finding"].get("object")) for r in scope.call("findings")]
    named = [(identity(scope, kind, object)["id"], kind, object) for kind, object in raised]
    if ids := [names[0] for names in named if which in names]:
        return ids
    known = sorted({name for names in named for name in names if name})
    raise InputError(f"{scope.run} has no alert or finding {which!r}.{hint(which, known)}")
