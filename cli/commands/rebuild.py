import click

from ..output import emit, json_option, progress


@click.command("rebuild")
@click.argument("runs", nargs=-1)
@click.option("--outdated", is_flag=True, help="Only those that an older version of spoor judged.")
@json_option
def command(runs: tuple[str, ...], outdated: bool, as_json: bool) -> None:
    """Remake the graph of RUNS, or of all runs, from the evidence."""
    from ...store.store import Store
    from ..views.runs import show_loaded

    with Store.open() as store, progress("Rebuilding") as report:
        answer = store.rebuild(runs, report, outdated=outdated)
    if outdated and not answer.runs and not as_json:
        click.echo("No run is outdated.")
    else:
        emit(answer, as_json, show_loaded)
