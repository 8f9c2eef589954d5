"""spoor's own canonical events."""
