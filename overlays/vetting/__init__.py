"""Judges a target of `spoor vet` by what it says: its declaration, and its text."""
