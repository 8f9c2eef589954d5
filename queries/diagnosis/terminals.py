"""What is worth explaining: selected by procedure, or pointed at by the user."""

import posixpath
from dataclasses import dataclass, field

from ..nodes import kind_of
from ..slices import find
from ..stored_run import StoredRun

CHOSEN = "chosen"
CARRIED = "carried"
"""The cause of a file that is explained because a later run read it."""
ABOUT_OUTPUT = ("copied-answer", "failed-output", "failing-step", CHOSEN)
"""Causes that are no alert's class."""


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

    @property
    def kind(self) -> str:
        return "host" if self.label == "Connection" else kind_of(self.label)

    @property
    def mention(self) -> str:
        """How a conversation would refer to it."""
        return (posixpath.basename(self.name) or self.name).lower()


def select(scope: StoredRun) -> list[Target]:
    rows = scope.call(
        "terminals", outputs=scope.manifest.outputs, workspace=list(scope.places.workspace)
    )
    targets: dict[str, Target] = {}
    for row in rows:
        targets.setdefault(row["name"], Target(**row))
    return list(targets.values())


def put_first(scope: StoredRun, targets: list[Target], name: str) -> list[Target]:
    nodes = find(scope, name)
    # A message that holds a call stands for the call; a file, for its last life.
    nodes = [node for node in nodes if node["label"] == "ToolCall"] or nodes
    last = nodes[-1]
    if known := next((target for target in targets if target.name == last["name"]), None):
        return [known, *(target for target in targets if target is not known)]
    starts = [node["id"] for node in (nodes[-1:] if last["label"] == "File" else nodes)]
    before = last["time"] if last["label"] == "Connection" else None
    chosen = Target(last["name"], last["label"], CHOSEN, 1.0, "was asked about", starts, [], before)
    return [chosen, *targets]
