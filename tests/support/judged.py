"""Judges run folders without a database."""

import json
import shutil

from agentspoor.ingest.recording import find_recordings
from agentspoor.overlays.judge import prepare
from agentspoor.overlays.settings import Settings
from agentspoor.provenance.builder import build
from agentspoor.provenance.header import header_of
from agentspoor.provenance.masking.masker import Masker
from agentspoor.queries.check.files import check_files

from . import shared


def checked(folder):
    """The alerts, findings and verdict of one run, as `spoor check --from` gives them."""
    [run] = check_files([folder]).runs
    return run


def typed(folder, masker=None):
    """The Run that rules, findings and stars are given."""
    [recording] = find_recordings([folder])
    reading = recording.read()
    graph = build(reading.events(), recording.manifest)
    header = header_of(recording.run, graph, reading.count, reading.accounts, recording.warnings)
    return prepare(graph, header, masker or Masker(b"key"), Settings())


def found(run, kind=None):
    """The findings of a checked run, or those of one kind. Each must cite lines that are there."""
    assert all(f.evidence and all(e.text for e in f.evidence) for f in run.findings)
    if kind:
        return {(f.object, f.severity) for f in run.findings if f.kind == kind}
    return {(f.kind, f.object) for f in run.findings}


def capture(name):
    [folder] = shared("captures").glob(f"*/{name}")
    return folder


def transcript_alone(name, parent):
    """A run folder that holds nothing of a capture but its transcript and its manifest."""
    (folder := parent / f"declared-{name}").mkdir()
    shutil.copy(capture(name) / "rollout.jsonl.gz", folder)
    manifest = json.loads((capture(name) / "run.json").read_text())
    # These would link it to the recorded runs, or make it replace one.
    for key in ("files_before", "files_after", "machine", "task", "run"):
        manifest.pop(key, None)
    (folder / "run.json").write_text(json.dumps(manifest))
    return folder
