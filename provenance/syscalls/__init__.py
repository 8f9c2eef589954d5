"""A model of the kernel's tables, on which syscalls are played."""
