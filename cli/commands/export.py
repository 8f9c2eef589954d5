import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...core.errors import InputError

if TYPE_CHECKING:
    from ...queries.export.export import Format

SUFFIXES: dict[str, "Format"] = {
    ".json": "prov",
    ".graphml": "graphml",
    ".dot": "dot",
    ".gv": "dot",
    ".jsonl": "jsonl",
}


@click.command("export")
@click.argument("run")
@click.argument("name", required=False)
@click.option("--forward", is_flag=True, help="Export what flowed out of NAME instead.")
@click.option(
    "-f",
    "--format",
    type=click.Choice(["prov", "graphml", "dot", "jsonl"]),
    help="By default as the output's suffix says, else prov.",
)
@click.option(
    "-o", "--output", help="A file; or FOLDER/ for events and a manifest that load as a run."
)
def command(
    run: str, name: str | None, forward: bool, format: "Format | None", output: str | None
) -> None:
    """Write a run, or the slice of NAME, as PROV-JSON, GraphML, DOT or canonical events."""
    from ...queries.export.export import export_manifest, export_pieces
    from ...store.store import Store

    path = None if output in (None, "-") else Path(output or ".")
    folder = path is not None and (str(output).endswith("/") or path.is_dir())
    implied = "jsonl" if folder else SUFFIXES.get(path.suffix.lower() if path else "", "prov")
    if folder and (name or (format or implied) != "jsonl"):
        raise click.UsageError("A folder takes the events of a whole run. Name a file instead.")
    with Store.open() as store:
        pieces = export_pieces(store, run, format or implied, name, forward=forward)
        if path is None:
            sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
        elif not folder:
            _write(path, pieces)
        elif path.is_dir() and any(path.iterdir()):
            raise InputError("is not empty; an exported run needs a folder of its own", file=path)
        else:
            _write(path / "events.jsonl", pieces)
            _write(path / "run.json", [export_manifest(store, run)])


def _write(path: Path, pieces: Iterable[str]) -> None:
    """Readable by its owner alone, as evidence is: a run can hold secrets."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", file=path) from None
    with open(file, "w", encoding="utf-8") as text:
        text.writelines(pieces)
