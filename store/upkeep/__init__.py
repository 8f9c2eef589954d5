"""Looking after a store: verifying, backing up, restoring and pruning it."""
