"""Ties what `spoor vet` remarked in a text to the file that holds it."""

from ...core.manifest import Manifest
from ...ingest import events
from ..draft import Draft
from ..entities import SensorAlert
from ..syscalls.files import Files

READING = "reading"
"""The tag of a remark's node, whose `priority` is a severity."""


def is_reading(manifest: Manifest) -> bool:
    """Nothing ran, so no sensor can have missed anything."""
    return manifest.vetting is not None and manifest.vetting.step == "reading"


def add_remark(draft: Draft, files: Files, event: events.Remark) -> None:
    file = files.last(event.path)
    file.existed = True
    remark = SensorAlert(
        name=event.rule,
        priority=event.severity,
        text=event.text,
        tags=[READING],
        object=event.path,
        time=event.time or None,
        evidence=event.evidence,
    )
    draft.flow(file, draft.add(remark), draft.clock.tick(), "alert", event.evidence, "declared")
