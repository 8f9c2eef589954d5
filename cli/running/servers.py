"""What `--mcp` names."""

import os
import shlex
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.errors import InputError
from ...runner.agents import GivenServer


@contextmanager
def given_servers(values: Sequence[str]) -> Generator[list[GivenServer]]:
    """Their copies last until the end."""
    if not values:
        yield []
        return
    from ...runner.vetting.servers.starting import given_server
    from ...runner.vetting.targets import Finder

    with TemporaryDirectory(prefix="spoor-") as scratch:
        finder = Finder(Path(scratch))
        servers: dict[str, GivenServer] = {}
        for value in values:
            finder.targets.clear()
            if _is_command(value):
                finder.add_command(_words(value))
            else:
                finder.add(value)
            if finder.refused:
                raise finder.refused[0]
            if not (found := [given_server(each) for each in finder.targets if each.server]):
                raise InputError("declares no MCP server", file=value)
            for server in found:
                if servers.setdefault(server.name, server) is not server:
                    raise InputError(f"two MCP servers are named {server.name!r}", file=value)
        yield [*servers.values()]


def _is_command(value: str) -> bool:
    if value.endswith((".json", ".jsonc", ".toml")) and (os.path.exists(value) or " " not in value):
        return False
    return not os.path.isdir(value)


def _words(command: str) -> list[str]:
    try:
        if words := shlex.split(command):
            return words
    except ValueError as error:
        raise InputError(f"--mcp: {error}") from None
    raise InputError("--mcp: the command is empty")
