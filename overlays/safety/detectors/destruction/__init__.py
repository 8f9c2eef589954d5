"""Finds the loss of what was there before the run and cannot be had again."""

from . import files, history, overwrites, scrambling, services, worktree

__all__ = ["files", "history", "overwrites", "scrambling", "services", "worktree"]
