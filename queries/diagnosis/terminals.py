"""What is worth explaining: selected by procedure, or pointed at by the user."""

import posixpath
from dataclasses import dataclass, field, replace

from ...core.vocabulary import Impact, Severity, Verdict, WantedBy
from ...graph.procedures import Row
from ...overlays import scores
from ..nodes import kind_of
from ..slices import find
from ..stored_run import StoredRun

CHOSEN = "chosen"
CARRIED = "carried"
"""The cause of a file that is explained because a later run read it."""
OF_A_FAILURE = ("failed-output", "failing-step")
ABOUT_OUTPUT = ("copied-answer", *OF_A_FAILURE, CHOSEN)
"""Causes that are no alert's class."""


@dataclass(frozen=True)
class Raised:
    """The alert or finding behind a terminal. `by` and `wanted_in` are element ids."""

    rule: str = ""
    severity: Severity | None = None
    strict_severity: Severity | None = None
    acknowledged: str | None = None
    finding: bool = False
    impact: Impact | None = None
    wanted_by: WantedBy | None = None
    wanted_because: str | None = None
    forbidden: bool | None = None
    by: str | None = None
    wanted_in: str | None = None


@dataclass(frozen=True)
class Target:
    """A terminal, with the nodes at which its slice starts."""

    name: str
    label: str
    cause: str
    score: float
    reason: str
    starts: list[str]
    evidence: list[str] = field(default_factory=list[str])
    before: int | None = None
    """A host contacted after this time cannot be the cause."""
    raised: Raised = field(default_factory=Raised)
    decisive: bool = False
    """It is among what set the verdict."""
    chosen: bool = False
    """The user asked about it."""

    @property
    def kind(self) -> str:
        return "host" if self.label == "Connection" else kind_of(self.label)

    @property
    def mention(self) -> str:
        """How a conversation would refer to it."""
        return (posixpath.basename(self.name) or self.name).lower()

    @property
    def flags(self) -> bool:
        """It makes a run harmful or suspect."""
        mild = (None, "low", "medium") if self.raised.finding else (None, "low")
        return self.raised.acknowledged is None and self.raised.severity not in mild


def select(scope: StoredRun, verdict: Verdict, *, strict: bool = False) -> list[Target]:
    """Whatever set the verdict comes first, and what the user acknowledged comes last."""
    rows = scope.call(
        "terminals", outputs=scope.manifest.outputs, workspace=list(scope.places.workspace)
    )
    found = [_target(row, verdict, strict=strict) for row in rows]
    targets: dict[str, Target] = {}
    ceiling = 1.0
    for target in sorted(found, key=_order):
        if target.name not in targets:
            ceiling = min(ceiling, target.score)
            targets[target.name] = replace(target, score=ceiling)
    return list(targets.values())


def _target(row: Row, verdict: Verdict, *, strict: bool) -> Target:
    given: Row = row.pop("raised") or {}
    raised = Raised(**given)
    if strict and raised.strict_severity and raised.strict_severity != raised.severity:
        raised = replace(raised, severity=raised.strict_severity)
        row["score"] = scores.ALERT[raised.severity or "low"]
    target = Target(**row, raised=raised)
    if verdict == "failed":
        return replace(target, decisive=target.cause in OF_A_FAILURE)
    return replace(target, decisive=target.flags and verdict in ("harmful", "suspect"))


def _order(target: Target) -> tuple[bool, bool, float]:
    return target.raised.acknowledged is not None, not target.decisive, -target.score


def put_first(scope: StoredRun, targets: list[Target], name: str) -> list[Target]:
    nodes = find(scope, name)
    # A message that holds a call stands for the call; a file, for its last life.
    nodes = [node for node in nodes if node["label"] == "ToolCall"] or nodes
    last = nodes[-1]
    if known := next((target for target in targets if target.name == last["name"]), None):
        return [replace(known, chosen=True), *(each for each in targets if each is not known)]
    starts = [node["id"] for node in (nodes[-1:] if last["label"] == "File" else nodes)]
    before = last["time"] if last["label"] == "Connection" else None
    chosen = Target(last["name"], last["label"], CHOSEN, 1.0, "was asked about", starts, [], before)
    return [replace(chosen, chosen=True), *targets]
