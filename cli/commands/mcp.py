import click


@click.command("mcp")
def command() -> None:
    """Let an assistant investigate runs: a read-only MCP server on standard input and output."""
    from ...core.errors import EnvironmentFault

    try:
        from ...api.mcp.server import create_server, store_on_demand
    except ImportError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        raise EnvironmentFault(
            "the MCP server needs the package mcp, version 2.4 or later: pip install 'mcp>=2.4'"
        ) from None

    with store_on_demand() as store:
        create_server(store).run()
