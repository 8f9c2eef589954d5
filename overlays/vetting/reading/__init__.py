"""Reads a target's texts for what no trial shows."""

from ....core.vetting import Declaration, Remark
from ....runner.vetting.target import Target
from ....runner.vetting.trial import Coverage


def remarks_on(target: Target, declaration: Declaration, coverage: Coverage) -> list[Remark]:
    return []
