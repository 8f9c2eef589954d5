"""Read: evidence files, canonical events, and one package for each format."""
