"""Tetragon's events."""
