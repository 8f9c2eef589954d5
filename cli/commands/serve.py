import os
import signal
from contextlib import suppress

import click


@click.command("serve")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks one."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--server-name",
    "names",
    multiple=True,
    metavar="NAME",
    envvar="SPOOR_SERVER_NAMES",
    help="A host name by which clients reach the server, besides localhost.",
)
def command(port: int, host: str, names: tuple[str, ...]) -> None:
    """Answer GraphQL at POST /graphql, and print the server's URL.

    Clients send `Authorization: Bearer TOKEN`. The token is SPOOR_TOKEN, or else drawn at random
    and shown. Changes need a second one, SPOOR_WRITE_TOKEN; without it the server is read-only.
    """
    from ...api.access import Policy
    from ...api.listening import listen, url_of

    policy = Policy.from_environment((host, *names))
    # uvicorn raises the signal again once it has shut down.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), listen(host, port) as listener:
        click.echo(url_of(listener))
        if policy.read_token not in os.environ.get("SPOOR_TOKEN", ""):
            click.echo(f"Authorization: Bearer {policy.read_token}", err=True)

        from ...api.app import create_app
        from ...api.server import server_for
        from ...store.store import Store

        with Store.open() as store:
            server_for(create_app(store, policy)).run([listener])
