"""How alike runs are, and what tells them apart."""
