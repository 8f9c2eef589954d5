"""Builds a run's graph without a database, and shows it as sets of tuples."""

from agentspoor.core.manifest import Manifest
from agentspoor.graph.rows import edge_rows, node_row
from agentspoor.ingest.recording import find_recordings
from agentspoor.overlays.directives import mark_directives
from agentspoor.provenance.builder import build


class Built:
    def __init__(self, graph):
        mark_directives(graph)
        self.graph = graph
        self.node_rows, self.edge_rows = list(map(node_row, graph.nodes)), list(edge_rows(graph))
        self._entity = {e.source: e.target for e in self.edge_rows if e.type == "VERSION_OF"}

    @classmethod
    def of_events(cls, events, **manifest):
        return cls(build(events, Manifest.model_validate({"workspace": ["/work"]} | manifest)))

    @classmethod
    def of_folder(cls, folder):
        [recording] = find_recordings([folder])
        return cls(build(recording.read().events(), recording.manifest))

    def same_as(self, other):
        """A plain answer, since pytest takes minutes to draw the difference of two graphs."""
        return self._content() == other._content()

    def _content(self):
        graph = self.graph
        whole = graph.manifest, graph.views, graph.gaps, graph.started, graph.ended
        return whole, self.node_rows, self.edge_rows

    def name(self, position):
        node = self.node_rows[self._entity.get(position, position)].properties
        return node.get("program") or node["name"]

    def nodes(self, label, *keys):
        found = (node.properties for node in self.node_rows if node.label == label)
        return [tuple(properties.get(key) for key in keys) for properties in found]

    def edges(self, type, *keys):
        """Processes go by their program."""
        return {
            (self.name(edge.source), self.name(edge.target), *map(edge.properties.get, keys))
            for edge in self.edge_rows
            if edge.type == type
        }

    def upstream(self, name):
        """The names in the backward slice of the last node called `name`."""
        feeders = {}
        for edge in self.edge_rows:
            if edge.type == "FLOWS":
                feeders.setdefault(edge.target, []).append(edge.source)
        seen = set()
        pending = [max(n for n in range(len(self.node_rows)) if self.name(n) == name)]
        while pending:
            if (position := pending.pop()) not in seen:
                seen.add(position)
                pending += feeders.get(position, [])
        return set(map(self.name, seen))
