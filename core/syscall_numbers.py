"""Linux's syscall numbers, for any architecture."""

from typing import Any

import system_calls  # pyright: ignore[reportMissingTypeStubs]


def syscall_numbers(architecture: str) -> dict[str, int]:
    """By name. `architecture` is spelled as in the kernel's sources: `arm64`, not `aarch64`."""
    tables: Any = system_calls.syscalls()
    return tables.load_arch_table(architecture)
