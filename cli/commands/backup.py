import click

from ..output import emit, json_option, progress


@click.command("backup")
@click.argument("file")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def command(file: str, force: bool, as_json: bool) -> None:
    """Save the evidence, tags, notes, acknowledgements and settings in FILE, a zip archive.

    It holds the raw logs, secrets and all. Status 1 if a damaged run had to be left out.
    """
    from ...core.home import home
    from ...ingest.evidence.store import EvidenceStore
    from ...store.upkeep.backup import backup
    from ..views.upkeep import show_backup

    with progress("Backing up") as report:
        answer = backup(EvidenceStore(home() / "evidence"), file, overwrite=force, progress=report)
    emit(answer, as_json, show_backup)
    if answer.left_out:
        raise SystemExit(1)
