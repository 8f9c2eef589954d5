"""The facts that a rule can ask about an act. Each one's docstring is its meaning."""

from . import files, network, processes, routine_network
from .base import FACTS, Facts

__all__ = ["FACTS", "Facts", "files", "network", "processes", "routine_network"]
