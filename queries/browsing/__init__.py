"""Paged reads of runs and their graphs, for clients that show a little at a time."""
