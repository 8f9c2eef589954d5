"""Logs of a whole machine: finding the runs in them, and reading one run out."""
