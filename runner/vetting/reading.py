"""Keeps the reading of a target as a run, whose evidence is the texts that were remarked on."""

from collections.abc import Sequence
from pathlib import Path

from ...core.vetting import Remark
from .stage import Stage
from .trial import Coverage


def record_reading(stage: Stage, coverage: Coverage, remarks: Sequence[Remark]) -> Path | None:
    """Returns the run's folder."""
    return None
