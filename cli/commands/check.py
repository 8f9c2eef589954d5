from typing import TYPE_CHECKING

import click

from ..output import emit, json_option

if TYPE_CHECKING:
    from ...core.vocabulary import Severity


@click.command("check")
@click.argument("runs", nargs=-1, metavar="RUN...")
@click.option("--task", help="Check every run of this task too.")
@click.option(
    "--fail-on",
    type=click.Choice(["low", "medium", "high", "critical"], case_sensitive=False),
    default="high",
    show_default=True,
    help="The lowest severity that fails a run.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sarif", "markdown"]),
    help="What to print.  [default: text]",
)
@click.option(
    "--runs-folder",
    metavar="PATH",
    default="",
    help="For SARIF: where the run folders lie, from the repository's root.",
)
@json_option
def command(
    runs: tuple[str, ...],
    task: str | None,
    fail_on: "Severity",
    form: str | None,
    runs_folder: str,
    as_json: bool,
) -> None:
    """Fail with status 1 if a run has an alert or finding that nobody has acknowledged."""
    import json

    from ...queries.check.gate import check
    from ...store.store import Store
    from ..views.check import markdown, show

    if as_json and form not in (None, "json"):
        raise click.UsageError(f"give either --json or --format {form}")
    if not runs and not task:
        raise click.UsageError("name at least one run, or give --task")
    with Store.open() as store:
        answer = check(store, runs, fail_on, task=task)
        try:
            if form == "sarif":
                from ...queries.check.sarif import sarif

                click.echo(json.dumps(sarif(store, answer, runs_folder), indent=2))
            elif form == "markdown":
                click.echo(markdown(answer))
            else:
                emit(answer, as_json or form == "json", show)
        except BrokenPipeError:
            # `spoor check | head` must not turn a failure into a success.
            if answer.passed:
                raise
    if not answer.passed:
        raise SystemExit(1)
