import click

from ..output import emit, json_option


@click.command("impact")
@click.argument("name")
@json_option
def command(name: str, as_json: bool) -> None:
    """List every run that a host, file, hash or skill reached.

    NAME is a host, an absolute path, a sha256, a skill, or SKILL@DIGEST for one version of it.
    """
    from ...queries.history.links import impact
    from ...store.store import Store
    from ..views.impact import show

    with Store.open() as store:
        emit(impact(store, name), as_json, show)
