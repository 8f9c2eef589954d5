import sys
from typing import TYPE_CHECKING

import click

from ..browser import point_at
from ..output import emit, json_option

if TYPE_CHECKING:
    from ...queries.hunts.saved import SavedQuery

SEVERITIES = click.Choice(["low", "medium", "high", "critical"])


@click.command("hunt")
@click.argument("query", required=False)
@click.option(
    "-p", "--param", "given", multiple=True, metavar="NAME=VALUE", help="Set a parameter."
)
@click.option("--list", "listing", is_flag=True, help="List the saved hunts.")
@click.option("--show", is_flag=True, help="Print the hunt's Cypher instead of running it.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
@click.option("--limit", default=10_000, show_default=True, help="The most rows.")
@click.option("--timeout", default=30.0, show_default=True, help="The most seconds.")
@click.option("--max-bytes", default=16 * 2**20, show_default=True, help="The most bytes of rows.")
@click.option("--promote", metavar="CLASS", help="Make the hunt a safety rule of this alert class.")
@click.option("--severity", type=SEVERITIES, default="medium", help="Of the promoted rule.")
def command(
    query: str | None,
    given: tuple[str, ...],
    listing: bool,
    show: bool,
    as_csv: bool,
    as_json: bool,
    limit: int,
    timeout: float,
    max_bytes: int,
    promote: str | None,
    severity: str,
) -> None:
    """Ask the graph a question, read-only.

    QUERY is Cypher, a saved hunt's name, a file, or - for standard input. See `spoor schema`.
    """
    from ...graph.gate import Limits
    from ...queries.hunts import hunt as hunts
    from ...store.store import Store
    from ..views import hunts as views

    if listing == (query is not None):
        raise click.UsageError("Give a query, or --list.")
    if listing + show + as_csv + (promote is not None) > 1 or (as_json and as_csv):
        raise click.UsageError("These options do not go together.")
    if query is None:
        emit(hunts.saved_hunts(), as_json, views.show_list)
        return None if as_json else point_at("hunt")
    saved = _find(query)
    if show:
        return emit(saved, as_json, views.show_text)
    parameters = dict(_parameter(text, saved) for text in given)
    limits = Limits(timeout, limit, max_bytes)
    with Store.open() as store:
        if promote is not None:
            from ...queries.hunts.promotion import promote as make_rule

            rule = make_rule(store, saved, promote, severity, parameters)
            return emit(rule, as_json, views.show_promotion)
        result = hunts.run_saved(store, saved, parameters, limits)
    if as_csv:
        views.write_csv(sys.stdout, result)
    else:
        emit(result, as_json, views.show)
    if result.truncated:
        click.echo(views.truncation(result), err=True)
    return None if as_csv or as_json else _point_at(saved, query, parameters)


def _point_at(hunt: "SavedQuery", query: str, given: dict[str, object]) -> None:
    """The console knows a saved hunt and its defaults. Any other travels whole in the address."""
    import json

    from ...queries.hunts.saved import hunt_files

    is_saved = query in hunt_files()
    values = given if is_saved else hunt.arguments(given)
    what = {"hunt": query} if is_saved else {"query": hunt.cypher.strip()}
    point_at("hunt", **what, parameters=json.dumps(values) if values else None)


def _find(query: str) -> "SavedQuery":
    import os
    import re
    from pathlib import Path

    from ...graph.gate_text import MAX_CHARACTERS
    from ...queries.hunts import saved

    if query == "-":
        content = sys.stdin.buffer.read(4 * MAX_CHARACTERS + 1)
        return saved.parse_hunt(saved.UNNAMED, content, "standard input")
    if query in saved.hunt_files():
        return saved.find_hunt(query)
    if os.path.isfile(query) or re.fullmatch(r"\S*(/\S*|\.cypher|\.cql)", query):
        return saved.read_hunt(Path(query))
    if re.fullmatch(saved.NAME, query):
        return saved.find_hunt(query)
    return saved.parse_hunt(saved.UNNAMED, os.fsencode(query), "the query")


def _parameter(given: str, hunt: "SavedQuery") -> tuple[str, object]:
    """A value is JSON where it reads as such, unless the hunt expects text."""
    import json

    name, equals, text = given.partition("=")
    if not equals:
        raise click.BadParameter(f"{given!r} is not NAME=VALUE", param_hint="--param")
    default = next((each.default for each in hunt.parameters if each.name == name), None)
    if name == "run" or isinstance(default, str):
        return name, text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text
    if isinstance(default, list) and not text.startswith("["):
        return name, [_parameter(f"={item}", hunt)[1] for item in text.split(",")]
    if isinstance(default, int | float) and not isinstance(value, int | float):
        raise click.BadParameter(f"{name} takes a number, not {text!r}", param_hint="--param")
    # A hash such as 12e4567 is no number.
    return name, text if default is None and "e" in text.lower() and type(value) is float else value
