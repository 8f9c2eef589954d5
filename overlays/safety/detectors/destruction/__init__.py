"""What was there before the run, and cannot be had again."""
