import click

from ..output import emit, json_option


@click.command("schema")
@click.argument("names", nargs=-1)
@click.option("--markdown", "as_markdown", is_flag=True, help="Print the reference page.")
@json_option
def command(names: tuple[str, ...], as_markdown: bool, as_json: bool) -> None:
    """Show the graph's labels, relationships and properties.

    Name some labels or relationship types to see what their properties mean.
    """
    from ...queries.hunts.schema import graph_schema, markdown
    from ..views.schema import show, show_details

    graph = graph_schema().only(names) if names else graph_schema()
    if as_markdown and not as_json:
        click.echo(markdown(graph), nl=False)
    else:
        emit(graph, as_json, show_details if names else show)
