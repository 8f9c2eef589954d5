"""Keeps secrets out of the graph and of answers."""
