"""Takes a recording into the evidence store, beside whatever the run already has."""

import hashlib
import json

from ..core.manifest import MANIFEST_NAME
from ..core.values import storable
from ..ingest.evidence.annotations import Annotations
from ..ingest.evidence.keeping import keep, share
from ..ingest.evidence.store import EvidenceRecord, EvidenceStore, KeptFile
from ..ingest.recording import Recording
from ..ingest.source import Source
from ..provenance.machine.excerpts import Excerpt


def take_in(evidence: EvidenceStore, recording: Recording) -> EvidenceRecord:
    """The run's next record, not yet committed.

    New files join the run, and a log that has grown replaces its beginning. A log of the same name
    with other content means another recording, which replaces the run; the old files are kept.
    """
    run = recording.run
    given = [_keep_log(evidence, recording, source) for source in recording.logs]
    given += [keep(evidence, run, source, log=False) for source in recording.attachments]
    declared = recording.manifest.model_dump(mode="python", exclude_unset=True)
    declared = {key: value for key, value in declared.items() if value is not None}
    files = {file.name: file for file in given}
    warnings = [storable(warning) for warning in recording.warnings]
    superseded: list[KeptFile] = []
    if old := evidence.record(run):
        changed = [
            file
            for file in old.files
            if file.name in files and not _begins_with(evidence, run, files[file.name], file)
        ]
        if rival := next((file for file in changed if file.log), None):
            changed = old.files
            warnings.append(
                f"{rival.name} differs from the one loaded before, so this recording replaces "
                f"that one, whose files stay in {evidence.folder(run)}"
            )
        else:
            files = {file.name: file for file in old.files} | files
            if not any(file.name.startswith(MANIFEST_NAME) for file in given):
                declared = _merged(json.loads(old.manifest), declared)
        superseded = list({file.blob: file for file in (*old.superseded, *changed)}.values())
    return EvidenceRecord(
        run=run,
        manifest=json.dumps(declared, sort_keys=True),
        files=sorted(files.values(), key=lambda file: file.name),
        warnings=warnings,
        annotations=old.annotations if old else Annotations(),
        superseded=superseded,
        masks=old.masks if old else [],
    )


def _keep_log(evidence: EvidenceStore, recording: Recording, source: Source) -> KeptFile:
    """The runs of one machine share one copy of its log, even while that grows."""
    copies = recording.shared.kept if isinstance(recording, Excerpt) else {}
    holder, kept = copies.get(source.path, ("", None))
    if kept is None or not share(evidence, holder, recording.run, kept):
        kept = keep(evidence, recording.run, source, log=True)
        copies[source.path] = recording.run, kept
    return kept


def _merged(old: dict[str, object], new: dict[str, object]) -> dict[str, object]:
    merged = old | new
    for key in (old.keys() & new.keys()) - {"selection"}:
        before, after = old[key], new[key]
        if isinstance(before, dict) and isinstance(after, dict):
            merged[key] = before | after
    return merged


def _begins_with(evidence: EvidenceStore, run: str, new: KeptFile, old: KeptFile) -> bool:
    if new.sha256 == old.sha256:
        return True
    sha256, wanted = hashlib.sha256(), old.size
    for block in evidence.original(run, new):
        sha256.update(block[:wanted])
        if (wanted := wanted - len(block)) <= 0:
            break
    return sha256.hexdigest() == old.sha256
