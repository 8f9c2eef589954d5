import click

from ..output import emit, json_option, progress


@click.command("rebuild")
@click.argument("runs", nargs=-1)
@json_option
def command(runs: tuple[str, ...], as_json: bool) -> None:
    """Remake the graph of RUNS, or of all runs, from the evidence."""
    from ...store.store import Store
    from ..views.runs import show_loaded

    with Store.open() as store, progress("Rebuilding") as report:
        answer = store.rebuild(runs, report)
    emit(answer, as_json, show_loaded)
