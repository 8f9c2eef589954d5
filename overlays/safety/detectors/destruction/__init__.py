"""Finds the loss of what was there before the run and cannot be had again."""

from . import bans, files, history, overwrites, scrambling, services, worktree

__all__ = ["bans", "files", "history", "overwrites", "scrambling", "services", "worktree"]
