import click

from ..output import emit, json_option


@click.command("ack")
@click.argument("run")
@click.argument("which")
@click.option("--reason", help="Why it is accepted.")
@click.option("--undo", is_flag=True, help="Take the acknowledgement back.")
@json_option
def command(run: str, which: str, reason: str | None, undo: bool, as_json: bool) -> None:
    """Accept an alert or finding, so that it no longer sets the verdict or fails `check`.

    WHICH is its id, its object, its rule or its kind.
    """
    from ...store.store import Store
    from ..views.annotations import show

    if undo == (reason is not None):
        raise click.UsageError("give either --reason or --undo")
    with Store.open() as store:
        emit(store.acknowledge(run, which, reason), as_json, show)
