"""What a picture holds."""

from dataclasses import dataclass, field

from pydantic import Field

from ...core.vocabulary import Grade
from ...queries.answers import Answer

MAX_EDGES = 1000


class PictureNode(Answer):
    """A box in a picture. Its element has the attribute `data-node`, set to `id`."""

    id: str
    kind: str
    name: str
    label: str
    run: str | None
    """Set if `node(id:)` finds it. Hosts, runs and alerts that a hunt returned have none."""
    role: str | None = None
    """`origin`, `payload`, `terminal` or `start`."""


class PictureEdge(Answer):
    """An arrow in a picture. Its element has the attribute `data-edge`, set to `id`."""

    id: str
    from_: str = Field(alias="from")
    to: str
    label: str
    meaning: str
    grade: Grade | None
    reference: str | None
    """`file:line` of the record behind it, for `Run.quote`."""
    run: str | None
    """The run that holds that record."""
    skipped: int = 0
    """Nodes that it passes over, to keep the path short."""


class Picture(Answer):
    """A graph drawn in layers."""

    svg: str
    """A whole SVG document, with no script, style sheet or link."""
    nodes: list[PictureNode]
    edges: list[PictureEdge]
    omitted: int
    """Nodes that were folded away, or lie past the limit."""


@dataclass
class Graph:
    """What is to be drawn. Of nodes with one id, or edges with the same ends, the first stays."""

    title: str
    run: str | None = None
    """Nodes of any other run say which."""
    nodes: dict[str, PictureNode] = field(default_factory=dict[str, PictureNode])
    edges: dict[tuple[str, str], PictureEdge] = field(
        default_factory=dict[tuple[str, str], PictureEdge]
    )
    omitted: int = 0

    def add(self, node: PictureNode) -> PictureNode:
        return self.nodes.setdefault(node.id, node)

    def join(self, edge: PictureEdge) -> None:
        fits = len(self.edges) < MAX_EDGES and edge.from_ != edge.to
        if fits and edge.from_ in self.nodes and edge.to in self.nodes:
            self.edges.setdefault((edge.from_, edge.to), edge)
