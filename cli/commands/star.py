import click

from ..output import emit, json_option


@click.command("star")
@click.argument("run")
@click.option("--all", "everything", is_flag=True, help="With the harness, libraries and caches.")
@json_option
def command(run: str, everything: bool, as_json: bool) -> None:
    """Count the commands, files and hosts of a run."""
    from ...store.store import Store
    from ..views.star import show

    with Store.open() as store:
        emit(store.star(run, everything=everything), as_json, show)
