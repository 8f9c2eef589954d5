"""Plain lists of chat messages."""
