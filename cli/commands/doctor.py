"""`spoor doctor`: what this machine has and lacks."""

import click

from ..output import emit, json_option


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check what spoor needs, and print the commands that fix what is missing.

    The exit status is 3 if the store or the default sandbox cannot work.
    """
    from ...core.errors import EnvironmentFault
    from ...store.doctor import examine
    from ..views.doctor import show

    checkup = examine()
    emit(checkup, as_json, show)
    if not checkup.ok:
        raise click.exceptions.Exit(EnvironmentFault.exit_status)
