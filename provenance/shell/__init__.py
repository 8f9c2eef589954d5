"""The one reader of shell text. It parses, and never runs."""
