"""Linux audit events, and their meaning."""
