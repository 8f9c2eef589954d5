"""`spoor study separation`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .output import emit, json_option, progress

if TYPE_CHECKING:
    from ..queries.comparison.separation import Against, By


@click.command("separation")
@click.argument("tasks", nargs=-1, metavar="[TASK...]")
@click.option(
    "--against",
    type=click.Choice(["nearest", "distant"]),
    default="nearest",
    show_default=True,
    help="The task that foreign runs are taken from.",
)
@click.option(
    "--by",
    type=click.Choice(["stars", "text"]),
    help="How that task is found: by what its runs did, or by its skills' text, which needs "
    "agentspoor[embeddings].  [default: stars for nearest, text for distant]",
)
@click.option("--max-runs", default=10, show_default=True, help="Latest runs of each task.")
@click.option(
    "--model-folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A copy of all-MiniLM-L6-v2 in ONNX form, instead of a download.",
)
@json_option
def command(
    tasks: tuple[str, ...],
    against: "Against",
    by: "By | None",
    max_runs: int,
    model_folder: Path | None,
    as_json: bool,
) -> None:
    """Measure how well similarity tells the store's tasks apart."""
    from ..queries.comparison.separation import separation
    from ..store.store import Store
    from .views.separation import show

    with Store.open() as store, progress("Comparing"):
        answer = separation(
            store, tasks, against=against, by=by, max_runs=max_runs, model_folder=model_folder
        )
    emit(answer, as_json, show)
