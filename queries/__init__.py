"""Ask: the questions that a store answers."""
