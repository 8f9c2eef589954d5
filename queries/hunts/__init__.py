"""Cypher that a user wrote or chose."""
