from functools import partial

import click

from ..output import emit, json_option


@click.command("seen")
@click.argument("name")
@click.option("--all", "everything", is_flag=True, help="Show every sighting.")
@json_option
def command(name: str, everything: bool, as_json: bool) -> None:
    """Show when, and in which runs, a host, file, command or hash was seen."""
    from ...queries.history.seen import seen
    from ...store.store import Store
    from ..views.seen import show

    with Store.open() as store:
        emit(seen(store, name), as_json, partial(show, everything=everything))
