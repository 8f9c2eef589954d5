import click

from ..output import emit, json_option, progress


@click.command("prune")
@click.option("--older-than", "age", metavar="AGE", help="Such as 12h, 30d, 8w or 1y.")
@click.option(
    "--keep", type=click.IntRange(0), metavar="N", help="Keep the newest N runs of each task."
)
@click.option("--task", help="Prune only the runs of this task.")
@click.option("--yes", "-y", is_flag=True, help="Remove them, with their evidence.")
@json_option
def command(age: str | None, keep: int | None, task: str | None, yes: bool, as_json: bool) -> None:
    """Show the runs that are old or surplus, and with --yes remove them.

    Tagged runs and live runs always stay. Given both limits, a run goes only if it is past both.
    """
    from ...store.store import Store
    from ...store.upkeep.prune import parse_age, prune
    from ..views.upkeep import show_pruned

    if age is None and keep is None:
        raise click.UsageError("give --older-than, --keep or both")
    older_than = None if age is None else parse_age(age)
    with Store.open() as store, progress("Pruning") as report:
        answer = prune(
            store, older_than=older_than, keep=keep, task=task, remove=yes, progress=report
        )
    emit(answer, as_json, show_pruned)
