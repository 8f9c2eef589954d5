"""Finds the page, file or result that asked for an act or a call."""

from .acts import Content

__all__ = ["Content"]
