"""The passes that join the views of a run, and fill in what none of them states."""
