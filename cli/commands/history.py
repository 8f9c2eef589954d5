from functools import partial

import click

from ..output import emit, json_option


@click.command("history")
@click.argument("task")
@click.option("--last", default=1000, show_default=True, help="Look at this many of its runs.")
@click.option("--all", "everything", is_flag=True, help="Fold nothing away. JSON always has all.")
@json_option
def command(task: str, last: int, everything: bool, as_json: bool) -> None:
    """Show how a task's runs changed over time, and where behaviour shifted."""
    from ...queries.history.series import history
    from ...store.store import Store
    from ..browser import point_at
    from ..views.history import show

    with Store.open() as store:
        emit(history(store, task, last), as_json, partial(show, everything=everything))
    if not as_json:
        point_at("history", task=task)
