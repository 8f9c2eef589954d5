import click

from ..output import emit, json_option


@click.command("tag")
@click.argument("run")
@click.argument("tags", nargs=-1)
@click.option("--remove", multiple=True, metavar="TAG", help="Take a tag off.")
@json_option
def command(run: str, tags: tuple[str, ...], remove: tuple[str, ...], as_json: bool) -> None:
    """Tag a run, or show its tags and notes."""
    from ...store.store import Store
    from ..views.annotations import show

    with Store.open() as store:
        emit(
            store.tag(run, tags, remove) if tags or remove else store.annotations(run),
            as_json,
            show,
        )
