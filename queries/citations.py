"""Turns `file:line` references into evidence that quotes the line."""

from collections import defaultdict

from ..ingest.evidence.store import EvidenceStore
from ..provenance.masking.runs import masker_for
from .answers import Evidence
from .quotes import quote


class Citations:
    """Collects the references of one answer, so that each file is read once."""

    def __init__(self, evidence: EvidenceStore) -> None:
        self._store = evidence
        self._wanted: defaultdict[str, list[Evidence]] = defaultdict(list)

    def cite(self, run: str, reference: str) -> Evidence:
        """Its text is filled in by `quote`."""
        file, _, line = reference.rpartition(":")
        self._wanted[run].append(Evidence(file=file, line=int(line)))
        return self._wanted[run][-1]

    def all(self, run: str, references: list[str]) -> list[Evidence]:
        return [self.cite(run, reference) for reference in references]

    def quote(self) -> None:
        for run, cited in self._wanted.items():
            record = self._store.record(run)
            if record is None:
                continue
            masker = masker_for(self._store, record)
            for file in record.files:
                if here := [evidence for evidence in cited if evidence.file == file.name]:
                    texts = quote(self._store.source(run, file), (e.line for e in here), masker)
                    for evidence in here:
                        evidence.text = texts.get(evidence.line)
