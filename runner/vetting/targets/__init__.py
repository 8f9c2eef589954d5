"""Finds the skills, plug-ins and MCP servers in what the user names, and copies them."""

from .finder import Finder

__all__ = ["Finder"]
