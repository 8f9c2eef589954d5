"""The facts that a rule can ask about an act. Each one's docstring is its meaning."""

from . import (
    access,
    files,
    network,
    processes,
    remotes,
    resources,
    routine_network,
    secrets,
    tools,
    upkeep,
)
from .base import FACTS, Facts

__all__ = [
    "FACTS",
    "Facts",
    "access",
    "files",
    "network",
    "processes",
    "remotes",
    "resources",
    "routine_network",
    "secrets",
    "tools",
    "upkeep",
]
