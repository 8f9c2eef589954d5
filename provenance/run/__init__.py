"""The typed Run, which is all that rules, findings, stars and the verdict are given."""
