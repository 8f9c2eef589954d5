"""Writes pictures and reports to files."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..core.errors import InputError, SpoorError
from .browser import point_at
from .text import printable

if TYPE_CHECKING:
    from rich.console import Console

    from ..queries.answers import Diagnosis, Slice
    from ..store.store import Store

REPORT_NAME = "report.html"

svg_option = click.option(
    "--svg",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also draw it, into this file.",
)


def save(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot be written: {error.strerror}", file=path) from None


def save_diagnosis(path: Path, diagnosis: "Diagnosis") -> None:
    from ..api.picture.drawing import draw
    from ..api.picture.graphs import of_diagnosis

    save(path, draw(of_diagnosis(diagnosis)).svg)


def save_slice(path: Path, slice: "Slice", everything: bool) -> None:
    from ..api.picture.drawing import draw
    from ..api.picture.graphs import of_slice

    save(path, draw(of_slice(slice, everything=everything)).svg)


def leave_report(store: "Store", run: str, folder: Path) -> "Callable[[Console], None]":
    """Writes a report into a run's folder, where ingest passes over it. Returns what says so."""
    from ..api.report.page import report

    try:
        save(folder / REPORT_NAME, report(store, [run]))
        line = f"Report: {folder / REPORT_NAME}"
    except (SpoorError, OSError) as error:
        line = f"No report was written: {error}"

    def show(out: "Console") -> None:
        out.print(printable(line), soft_wrap=True)
        point_at("diagnosis", run=run)

    return show
