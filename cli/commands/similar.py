import click

from ..output import emit, json_option


@click.command("similar")
@click.argument("run")
@click.option("-n", "--limit", default=10, show_default=True, help="How many runs to list.")
@json_option
def command(run: str, limit: int, as_json: bool) -> None:
    """Find the runs that behaved most like RUN."""
    from ...queries.comparison.similar import similar
    from ...store.store import Store
    from ..views.comparison import show_similar

    with Store.open() as store:
        emit(similar(store, run, limit), as_json, show_similar)
