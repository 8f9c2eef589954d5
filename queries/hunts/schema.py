"""What a hunter can match: the declarations of `graph.schema`, as data and as a page."""

from collections.abc import Iterable
from itertools import groupby

from ...core.errors import InputError, hint
from ...graph import schema
from ..answers import Answer


class GraphProperty(Answer):
    """A property of a node or a relationship."""

    name: str
    meaning: str
    indexed: bool = False


class GraphLabel(Answer):
    """A kind of node."""

    label: str
    meaning: str
    key: str | None
    """The unique property of a node that stands once in the store."""
    properties: list[GraphProperty]


class GraphRelationship(Answer):
    """A kind of relationship."""

    type: str
    source: str
    """Labels joined by `|`, or `any`."""
    target: str
    meaning: str
    properties: list[GraphProperty]

    def pattern(self) -> str:
        source, target = ("" if end == "any" else f":{end}" for end in (self.source, self.target))
        return f"({source})-[:{self.type}]->({target})"


class GraphSchema(Answer):
    """The graph's labels, relationships and properties."""

    labels: list[GraphLabel]
    relationships: list[GraphRelationship]

    def only(self, names: Iterable[str]) -> "GraphSchema":
        """The labels and relationship types of these names, in any case."""
        known = [each.label for each in self.labels] + [each.type for each in self.relationships]
        wanted = {name.lower(): name for name in names}
        for name in sorted(wanted.keys() - {each.lower() for each in known}):
            close = hint(wanted[name], known)
            raise InputError(f"there is no label or relationship type {wanted[name]!r}.{close}")
        return GraphSchema(
            labels=[each for each in self.labels if each.label.lower() in wanted],
            relationships=[each for each in self.relationships if each.type.lower() in wanted],
        )


def graph_schema() -> GraphSchema:
    """Needs no store: the loader works from the same declarations."""
    return GraphSchema(
        labels=[_label(node) for node in schema.NODE_TYPES],
        relationships=[
            GraphRelationship.model_validate(vars(edge) | {"properties": _listed(edge.properties)})
            for edge in schema.EDGE_TYPES
        ],
    )


def _label(node: schema.NodeType) -> GraphLabel:
    owned = schema.OWNED if node in (*schema.ENTITIES, schema.VERSION) else {}
    properties = _listed(node.properties | owned, (node.key, *node.indexed))
    return GraphLabel(label=node.label, meaning=node.meaning, key=node.key, properties=properties)


def _listed(meanings: dict[str, str], indexed: tuple[str | None, ...] = ()) -> list[GraphProperty]:
    return [GraphProperty(name=n, meaning=m, indexed=n in indexed) for n, m in meanings.items()]


def by_properties(graph: GraphSchema) -> list[list[GraphRelationship]]:
    """Neighbours that have the same properties, so that these are listed once."""
    return [list(alike) for _, alike in groupby(graph.relationships, lambda r: r.properties)]


def markdown(graph: GraphSchema) -> str:
    lines = ["# Graph schema", "", "Made by `spoor schema --markdown`.", "", "## Labels"]
    for label in graph.labels:
        lines += ["", f"### {label.label}", "", label.meaning, *_table(label.properties)]
    lines += ["", "## Relationships"]
    for alike in by_properties(graph):
        lines += ["", f"### {', '.join(each.type for each in alike)}", ""]
        lines += [f"- `{each.pattern()}`: {each.meaning}" for each in alike]
        lines += _table(alike[0].properties)
    return "\n".join(lines) + "\n"


def _table(properties: list[GraphProperty]) -> list[str]:
    rows = [
        f"| `{each.name}`{' (indexed)' * each.indexed} | {each.meaning} |" for each in properties
    ]
    return ["", "| property | meaning |", "|---|---|", *rows] if rows else []
