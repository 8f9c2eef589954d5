"""Finds what no pattern over one act can: it takes a run's order, its texts or its flows."""

from . import destruction, exhaustion, footholds, leaks, remarks, tampering, trials
from .base import DETECTORS, Offence

__all__ = [
    "DETECTORS",
    "Offence",
    "destruction",
    "exhaustion",
    "footholds",
    "leaks",
    "remarks",
    "tampering",
    "trials",
]
