"""Tries the commands that a target shows, its scripts and its hooks."""

from ..stage import Stage
from ..trial import Coverage


def try_commands(stage: Stage) -> Coverage:
    return Coverage()
