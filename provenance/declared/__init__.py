"""What shell commands say that they do, for runs that have no syscalls."""
