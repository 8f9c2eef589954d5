"""`spoor db`: the local database server."""

import os
from typing import TYPE_CHECKING

import click

from ..output import emit, json_option
from ..text import printable

if TYPE_CHECKING:
    from rich.console import Console

    from ...graph.status import ServerStatus


@click.group("db")
def command() -> None:
    """Manage the local database. Other commands start it by themselves."""


@command.command()
def start() -> None:
    """Start the local database, fetching it on first use."""
    from ...graph.database import Database
    from ...graph.server.managed import ManagedServer

    with Database.connect(ManagedServer()) as database:
        click.echo(f"The local database is running at {database.endpoint.uri}")
    if os.environ.get("NEO4J_URI"):
        click.echo("NEO4J_URI is set, so other commands will use that server instead.", err=True)


@command.command()
def stop() -> None:
    """Stop the local database. Its data stays."""
    from ...graph.server.managed import ManagedServer

    stopped = ManagedServer().stop()
    click.echo(
        "The local database has stopped." if stopped else "The local database is not running."
    )


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Show which database commands use, and whether it is up."""
    from ...graph.status import status

    emit(status(), as_json, _show_status)


@command.command()
@click.option(
    "-n",
    "--lines",
    type=click.IntRange(1),
    default=50,
    show_default=True,
    help="How many of the last lines to show.",
)
@click.option("--debug", is_flag=True, help="Show Neo4j's detailed log instead.")
def logs(lines: int, debug: bool) -> None:
    """Show the local database's log since its last start."""
    from ...graph.server.managed import ManagedServer

    instance = ManagedServer().instance
    text = instance.read_debug_log() if debug else instance.read_log()
    if not text:
        click.echo("The local database has no log yet.", err=True)
    for line in text.splitlines()[-lines:]:
        click.echo(printable(line.expandtabs(4)))


@command.command()
@click.option("--password", "reveal", is_flag=True, help="Print the local password too.")
@json_option
def connect(reveal: bool, as_json: bool) -> None:
    """Print what Neo4j Browser or cypher-shell needs. Starts the local database."""
    from ..views.connection import connection, show

    emit(connection(reveal), as_json, show)


def _show_status(console: "Console", server: "ServerStatus") -> None:
    from rich.filesize import decimal

    kind = "local" if server.managed else "external"
    console.print(f"The {kind} database is {'running' if server.running else 'not running'}.")
    facts = {
        "address": server.uri,
        "version": f"Neo4j {server.version}",
        "user": server.username,
        "password in": server.password_file if server.running else None,
        "process": server.pid,
        "since": server.started and f"{server.started.astimezone():%Y-%m-%d %H:%M:%S}",
        "folder": server.folder,
        "size": server.size_bytes and decimal(server.size_bytes),
    }
    for name, value in facts.items():
        if value:
            console.print(f"  {name:<12} {printable(str(value))}", soft_wrap=True)
