"""Turns `file:line` references into evidence that quotes the line."""

from collections import defaultdict
from collections.abc import Iterable

from ..ingest.evidence.store import EvidenceStore
from ..ingest.source import Source
from ..provenance.masking.masker import Masker
from ..provenance.masking.runs import masker_for
from .answers import Evidence
from .quotes import quote


class Citations:
    """Collects the references of one answer, so that each file is read once."""

    def __init__(self) -> None:
        self._wanted: defaultdict[str, list[Evidence]] = defaultdict(list)

    def cite(self, run: str, reference: str) -> Evidence:
        """Its text is filled in when it is quoted."""
        file, _, line = reference.rpartition(":")
        self._wanted[run].append(Evidence(file=file, line=int(line)))
        return self._wanted[run][-1]

    def all(self, run: str, references: list[str]) -> list[Evidence]:
        return [self.cite(run, reference) for reference in references]

    def quote_kept(self, store: EvidenceStore) -> None:
        for run in self._wanted:
            if record := store.record(run):
                sources = (store.source(run, file) for file in record.files)
                self.quote(run, sources, masker_for(store, record), kept=True)

    def quote(self, run: str, sources: Iterable[Source], masker: Masker, *, kept: bool) -> None:
        """`kept` says that the sources are the store's copies, which never change."""
        for source in sources:
            if here := [evidence for evidence in self._wanted[run] if evidence.file == source.name]:
                texts = quote(source, (evidence.line for evidence in here), masker, kept=kept)
                for evidence in here:
                    evidence.text = texts.get(evidence.line)
