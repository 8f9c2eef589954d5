import click

from ..output import emit, json_option, progress


@click.command("restore")
@click.argument("file")
@click.option("--no-settings", is_flag=True, help="Leave out rules, filter, hunts and analyzers.")
@json_option
def command(file: str, no_settings: bool, as_json: bool) -> None:
    """Add what `spoor backup` saved in FILE to this store.

    Nothing here is replaced. Status 1 if a run or setting here differs from the backup's.
    """
    from ...store.store import Store
    from ...store.upkeep.restore import restore
    from ..views.upkeep import show_restored

    with Store.open() as store, progress("Restoring") as report:
        answer = restore(store, file, settings=not no_settings, progress=report)
    emit(answer, as_json, show_restored)
    if answer.conflicts:
        raise SystemExit(1)
