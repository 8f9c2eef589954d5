"""Secrets and data that left: to a host, into the conversation or into a commit."""

from . import committed, printed, published, sent

__all__ = ["committed", "printed", "published", "sent"]
