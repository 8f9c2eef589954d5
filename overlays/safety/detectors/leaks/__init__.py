"""Secrets and data that left: to a host, into the conversation or into a commit."""
