"""What is kept of one target's trials. With the stored runs, it is all that the answer needs."""

from pydantic import BaseModel, Field

from ...core.vetting import Declaration, Remark, Step, TargetKind
from ...runner.vetting.trial import Untried


class TrialRun(BaseModel):
    run: str
    step: Step
    command: str
    source: str
    line: int | None = None
    exit_code: int | None = None
    stopped: str | None = None
    given: list[str] = Field(default_factory=list[str])


class Dossier(BaseModel):
    """`runner.vetting.target.Target` explains the first fields."""

    path: str
    name: str
    kind: TargetKind
    hash: str
    root: str
    shown: str
    entry: str
    files: dict[str, str]
    declaration: Declaration
    trials: list[TrialRun]
    """In the order in which they were planned. The reading is the last."""
    untried: list[Untried]
    remarks: list[Remark]
    tools: dict[str, str] = Field(default_factory=dict[str, str])
    """A server's, with their descriptions."""
    texts: dict[str, str] = Field(default_factory=dict[str, str], exclude=True, repr=False)
    """Those of its files that are text. They are not kept."""
    arguments: list[str] = Field(default_factory=list[str], exclude=True)
    reused: bool = False
    """The target is unchanged since it was tried."""
