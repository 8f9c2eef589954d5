import atexit
import gc

import click

from ..output import emit, json_option


@click.command("runs")
@click.option("--task", help="Only the runs of this task.")
@json_option
def command(task: str | None, as_json: bool) -> None:
    """List the runs in the store."""
    # Nearly all that Python would search for garbage as it exits is modules.
    atexit.register(gc.freeze)
    from ...store.store import Store
    from ..browser import point_at
    from ..outdated import tell_outdated
    from ..views.runs import show

    with Store.open() as store:
        found = store.runs(task)
    emit(found, as_json, show)
    tell_outdated(found.runs)
    if not as_json:
        point_at("runs", task=task)
