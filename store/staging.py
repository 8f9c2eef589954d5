"""A run that has been read and built, and waits to be written."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from neo4j import ManagedTransaction

from ..core.values import stored
from ..graph.database import Database
from ..graph.hidden import is_large
from ..graph.hidden_write import HiddenRun, write_hidden
from ..graph.loader import delete_run, write_run
from ..graph.procedures import Row
from ..ingest.evidence.store import EvidenceRecord, EvidenceStore
from ..ingest.read_ahead import ReadAhead
from ..ingest.recording import Recording
from ..overlays.fresh_acts import FreshScope
from ..overlays.safety.engine import harness_acts
from ..provenance.builder import build
from ..provenance.machine.excerpts import RunReading, read_run
from ..provenance.masking.runs import mask_run
from ..provenance.run_graph import RunGraph
from ..queries.answers import SourceAccount
from ..queries.history.links import link, linked_readers
from .live.places import Places
from .registry import Settings, compute_overlays


class Ahead(NamedTuple):
    """What was done for a large run before its transaction became the only writer."""

    hidden: HiddenRun
    scope: FreshScope


@dataclass(frozen=True)
class Staged:
    graph: RunGraph
    properties: Row
    """The Run node's."""

    @classmethod
    def of(
        cls, evidence: EvidenceStore, record: EvidenceRecord, given: Recording | None
    ) -> "Staged":
        # The graph must be exactly what the kept copies give, whatever became of the originals.
        reading = read_run(evidence, record, given)
        graph = build(reading.events(), record.declared())
        if isinstance(given, ReadAhead) and given.pipe.closed and not given.is_unchanged():
            reading = read_run(evidence, record)
            graph = build(reading.events(), record.declared())
        properties = _run_properties(record, reading, graph)
        mask_run(evidence, record, graph, properties)
        properties["live"] = Places(evidence, record.run).live
        return cls(graph, stored(properties.items()))

    @property
    def size(self) -> int:
        return self.graph.size

    @property
    def run(self) -> str:
        return self.properties["id"]

    @property
    def large(self) -> bool:
        return is_large(self.properties["events"])

    def write_ahead(self, tx: ManagedTransaction, database: Database) -> Ahead:
        """Writes the run hidden, and meanwhile lists its acts for the overlays."""
        with write_hidden(database, self.graph) as hidden:
            scope = FreshScope(tx, self.properties, self.graph, hidden.ids)
            # The scope remembers them.
            scope.acts(["tool"])
            harness_acts(scope, self.graph.manifest)
        return Ahead(hidden, scope)

    def write(
        self, tx: ManagedTransaction, settings: Settings, old: Row | None, ahead: Ahead | None
    ) -> Row:
        """Replaces the run whose state is `old`. Returns the Run node's properties."""
        run, manifest = self.run, self.graph.manifest
        readers = linked_readers(tx, run) if old else []
        if old:
            delete_run(tx, run, large=is_large(old["events"]))
        ids = write_run(tx, self.graph, self.properties, ahead.hidden if ahead else None)
        linkable = manifest.machine or manifest.files_before or manifest.files_after
        link(tx, readers, run if linkable else None)
        scope = ahead.scope if ahead else FreshScope(tx, self.properties, self.graph, ids)
        return self.properties | compute_overlays(scope, settings)


def _run_properties(record: EvidenceRecord, reading: RunReading, graph: RunGraph) -> Row:
    manifest, accounts = graph.manifest, reading.accounts
    skipped = sum(account.unreadable for account in accounts)
    problems = [problem for account in accounts for problem in account.problems]
    unread = [f"{skipped} of the logs' lines could not be read."] if skipped else []
    # Hashes are bulky, and rules must be able to tell no allow list from an empty one.
    undeclared = {"allow"} - manifest.model_fields_set
    left_out = {"files_before", "files_after", "sizes_after", *undeclared}
    orders = any(edge.properties.get("directive") for edge in graph.others)
    return {
        "id": record.run,
        "task": manifest.task,
        "started": graph.started,
        "ended": graph.ended,
        "outcome": manifest.outcome,
        "harness": manifest.agent.harness,
        "harness_version": manifest.agent.version,
        "model": manifest.agent.model,
        "machine": manifest.machine,
        "views": graph.views,
        "holds": sorted({node.label for node in graph.nodes}) + ["directive"] * orders,
        "events": reading.count,
        "skipped": skipped,
        "warnings": [*record.warnings, *problems],
        "gaps": [*unread, *graph.gaps],
        "accounts": json.dumps(
            [{name: getattr(a, name) for name in SourceAccount.model_fields} for a in accounts]
        ),
        "manifest": json.dumps(manifest.model_dump(exclude=left_out)),
        "digest": record.digest,
        "alerts": 0,
        "star_types": [],
        **record.annotations.properties(),
    }
