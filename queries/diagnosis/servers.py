"""The MCP servers that `spoor run --mcp` gave an agent, as origins of their own."""

from collections.abc import Iterator
from dataclasses import replace

from ..stored_run import StoredRun
from .blame import STARTS_SERVER, target_files
from .terminals import Target
from .tiers import Claim


def acting_server(scope: StoredRun, code: list[Claim]) -> str | None:
    names = {server.launcher: name for name, server in scope.manifest.mcp_servers.items()}
    return next(filter(None, (names.get(claim.node["name"]) for claim in code)), None)


def without_launchers(scope: StoredRun, code: list[Claim]) -> Iterator[Claim]:
    """A launcher is spoor's own. It stands for the server's settings."""
    servers = {server.launcher: name for name, server in scope.manifest.mcp_servers.items()}
    for claim in code:
        if (name := servers.get(claim.node["name"])) is None:
            yield claim
        elif path := scope.manifest.mcp_servers[name].file:
            files = target_files(scope, name, path)
            yield from (replace(claim, node=f, noun=None, reason=STARTS_SERVER) for f in files)


def did_it(scope: StoredRun, server: str, target: Target) -> str:
    [row] = scope.call("diagnosis/call_behind", ids=[target.raised.by or target.starts[0]])
    call = row["call"]
    when = f"during {call['name']} ({call['tool']})" if call else "outside any call"
    return f"The MCP server {server} did it {when}"
