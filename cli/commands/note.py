import click

from ..output import emit, json_option


@click.command("note")
@click.argument("run")
@click.argument("text", required=False)
@json_option
def command(run: str, text: str | None, as_json: bool) -> None:
    """Add a note to a run, or show its notes."""
    from ...store.store import Store
    from ..views.annotations import show

    with Store.open() as store:
        emit(store.annotations(run) if text is None else store.note(run, text), as_json, show)
