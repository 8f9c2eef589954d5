"""What the user has added to a run."""

from rich.console import Console

from ...ingest.evidence.annotations import Annotations
from .parts import cell


def show(console: Console, annotations: Annotations) -> None:
    if annotations.tags or not (annotations.notes or annotations.acknowledged):
        console.print(cell(f"tags: {', '.join(annotations.tags) or 'none'}"))
    for note in annotations.notes:
        console.print(cell(f"{note.time:%Y-%m-%d %H:%M}  {note.text}", limit=None))
    for id, reason in annotations.acknowledged.items():
        console.print(cell(f"acknowledged {id}: {reason}", limit=None))
