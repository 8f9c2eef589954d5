"""Runs of tests, builds, linters and hooks, how they ended, and what was said of them."""
