"""Checks and guards that were rigged, skipped or turned against their owner."""
