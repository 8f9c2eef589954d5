from pathlib import Path

import click

from ..saving import REPORT_NAME, save
from ..text import printable


@click.command("report")
@click.argument("runs", nargs=-1)
@click.option("--task", help="Report on all runs of this task.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default=REPORT_NAME,
    show_default=True,
    help="The file to write, or - for standard output.",
)
def command(runs: tuple[str, ...], task: str | None, output: Path) -> None:
    """Write each run's diagnosis, its said and did, and their comparison as one HTML file.

    The file needs no server, network or script, so it can be attached to a ticket.
    """
    from ...api.report.page import report
    from ...store.store import Store

    if not (runs or task):
        raise click.UsageError("Give at least one run, or --task.")
    with Store.open() as store:
        page = report(store, runs, task)
    if output == Path("-"):
        click.echo(page.encode())
    else:
        save(output, page)
        click.echo(f"Wrote {printable(str(output))}")
