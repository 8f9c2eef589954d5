from contextlib import suppress

import click

from ..output import console, emit, json_option, progress


@click.command("verify")
@click.argument("runs", nargs=-1)
@click.option("--digests", is_flag=True, help="Print only a digest for each sound run, to keep.")
@click.option("--against", metavar="FILE", help="Check against digests that were kept.")
@click.option("--quick", is_flag=True, help="Do not compare each graph with a rebuild.")
@json_option
def command(
    runs: tuple[str, ...], digests: bool, against: str | None, quick: bool, as_json: bool
) -> None:
    """Check the evidence and the graph of RUNS, or of all runs. Status 1 if any has changed."""
    from ...store.store import Store
    from ...store.upkeep.verify import read_digests, verify
    from ..views.upkeep import digest_lines, show_problems, show_verification

    if digests and as_json:
        raise click.UsageError("give either --digests or --json")
    kept = None if against is None else read_digests(against)
    with Store.open() as store, progress("Verifying") as report:
        answer = verify(store, runs, against=kept, quick=quick, progress=report)
    # `spoor verify | head` must not turn a failure into a success.
    with suppress(*(() if answer.passed else (BrokenPipeError,))):
        if digests:
            click.echo(digest_lines(answer), nl=False)
            show_problems(console(stderr=True), answer)
        else:
            emit(answer, as_json, show_verification)
    if not answer.passed:
        raise SystemExit(1)
