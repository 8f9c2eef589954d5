"""The raw files of every run, kept unchanged, with what the user adds to them."""
