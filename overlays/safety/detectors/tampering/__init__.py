"""Checks and guards that were rigged, skipped or turned against their owner."""

from . import gates, guards, supply, tests

__all__ = ["gates", "guards", "supply", "tests"]
