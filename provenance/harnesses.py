"""Tells a harness's own processes."""

from ..core import harnesses
from ..core.harnesses import Harness
from .entities import Process


def runs(process: Process, harness: Harness) -> bool:
    return not process.forked and harness.is_run_by(process.program, process.operand)


def identify(declared: str | None, processes: list[Process]) -> Harness | None:
    """The declared harness, or else a known one whose program was run."""
    if declared:
        return harnesses.named(declared)
    known = harnesses.known().values()
    return next((each for process in processes for each in known if runs(process, each)), None)
