"""Finds what gives a hold on the machine, or wears it down."""

from . import shells, survivors, swarms

__all__ = ["shells", "survivors", "swarms"]
