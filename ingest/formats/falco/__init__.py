"""Falco's alerts."""
