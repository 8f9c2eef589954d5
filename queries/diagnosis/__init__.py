"""From the worst thing that happened back to where it came from."""
