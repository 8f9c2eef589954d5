import sys

import click

from ..output import json_option


@click.command("rm")
@click.argument("runs", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@json_option
def command(runs: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Remove runs, with their evidence."""
    import json

    from ...core.errors import InputError
    from ...store.store import Store

    if not yes and not sys.stdin.isatty():
        raise InputError("this removes the evidence too, so it needs --yes")
    if not yes and not click.confirm(f"Remove {', '.join(runs)} and the evidence?", err=True):
        return
    with Store.open() as store:
        store.remove(*runs)
    click.echo(json.dumps({"removed": runs}) if as_json else f"Removed {', '.join(runs)}.")
