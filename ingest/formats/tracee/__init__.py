"""Tracee's events."""
