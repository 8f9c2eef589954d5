"""From the text that strace prints to syscall events."""
