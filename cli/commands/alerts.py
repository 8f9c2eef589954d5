import click

from ..output import emit, json_option


@click.command("alerts")
@click.argument("run")
@click.option("--strict", is_flag=True, help="Lower no severity for who wanted the act.")
@json_option
def command(run: str, strict: bool, as_json: bool) -> None:
    """Show the safety rules that fired in a run."""
    from ...store.store import Store
    from ..outdated import tell_outdated
    from ..views.alerts import show

    with Store.open() as store:
        found = store.alerts(run, strict=strict)
    emit(found, as_json, show)
    tell_outdated([found])
