"""Tries a target's install scripts, and with `--install` installs what it depends on."""

from ..stage import Stage
from ..trial import Coverage, Dependencies


def try_install(stage: Stage) -> tuple[Coverage, Dependencies]:
    return Coverage(), Dependencies()
