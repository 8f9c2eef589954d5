"""`spoor vet`: tries targets, loads their trials, and keeps what need not be tried again."""
