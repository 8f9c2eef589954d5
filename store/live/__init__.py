"""Runs that are still being recorded."""
