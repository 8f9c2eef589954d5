"""The register of detectors, and what each gives."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ....core.vocabulary import Impact, Severity
from ....provenance.edges import Act
from ....provenance.entities import Connection, File, Process, ToolCall
from ...intent.model import Ask, Attribution
from ..facts import Facts


class Offence(NamedTuple):
    acts: Sequence[Act]
    """At least one. The first that succeeded names the alert, which is about all their objects."""
    note: str | None = None
    """What was lost, to follow the rule's `says`."""
    ask: Ask | None = None
    routine: str | None = None
    """A sentence that says why it is routine."""
    impact: Impact | None = None
    severity: Severity | None = None
    """Like `impact`, where it is not the rule's."""
    proof: Sequence[str] = ()
    """Evidence besides the acts'."""
    reached: Sequence[File | Connection] = ()
    rule: str | None = None
    """Its id, where several rules name the detector."""
    wanted: Attribution | None = None
    """Set for what was only read. Such an offence is an alert of its own, and is not weighed."""


Detector = Callable[[Facts], Iterable[Offence]]
DETECTORS: dict[str, Detector] = {}


def detector(function: Detector) -> Detector:
    DETECTORS[function.__name__] = function
    return function


def act_of(actor: Process | ToolCall, facts: Facts) -> Act:
    """For a loss that no file or host stands for: the command, or the call, is the object."""
    observed = isinstance(actor, Process) and "syscalls" in facts.run.views
    how = "argument" if isinstance(actor, Process) else None
    grade = "observed" if observed else "declared"
    return Act("EXECUTED", actor, actor, actor.evidence, 1, actor.time, how=how, grade=grade)
