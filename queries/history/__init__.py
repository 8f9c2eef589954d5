"""Runs across time: what was new, what was seen, and what passed from one to the next."""
