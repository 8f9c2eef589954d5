"""Tries an MCP server through the official SDK."""

from ..stage import Stage
from ..trial import Coverage


def try_server(stage: Stage) -> Coverage:
    return Coverage()
