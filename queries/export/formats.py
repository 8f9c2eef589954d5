"""Writers of W3C PROV-JSON, GraphML and DOT. Recorded text stays text in each."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from ...core.escaping import visible
from ...graph.procedures import Row
from ..answers import Edge, moment

NAMESPACE = "urn:agentspoor:"
ACTIVITIES = ("process", "tool_call")
DOT_LABEL = 80

# By whether the cause and the effect are activities: the relation, and its keys for the two.
_RELATIONS = {
    (False, True): ("used", "prov:entity", "prov:activity"),
    (True, False): ("wasGeneratedBy", "prov:activity", "prov:entity"),
    (True, True): ("wasInformedBy", "prov:informant", "prov:informed"),
    (False, False): ("wasDerivedFrom", "prov:usedEntity", "prov:generatedEntity"),
}
_XML_TYPES: dict[type, str] = {bool: "boolean", int: "long", float: "double"}
# What XML cannot hold, and what a terminal would obey.
_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_SHAPES = {"process": "box", "tool_call": "box", "file": "note", "connection": "hexagon"}
_STYLES = {"observed": "solid", "declared": "dashed", "inferred": "dotted"}


@dataclass(frozen=True)
class Graph:
    name: str
    nodes: dict[str, Row]
    """Attributes by id. Each has `kind`, `name`, `label` and `run`."""
    edges: list[Edge]


def prov(graph: Graph) -> Iterator[str]:
    document: defaultdict[str, Row] = defaultdict(dict)
    document["prefix"] = {
        "spoor": NAMESPACE,
        "node": f"{NAMESPACE}node:",
        "run": f"{NAMESPACE}run:",
    }
    active = {id for id, node in graph.nodes.items() if node["kind"] in ACTIVITIES}
    for number, (id, node) in enumerate(graph.nodes.items()):
        name, agent = _qualified("node", id), _qualified("run", node["run"])
        record = {"prov:label": node["label"], **_prov_attributes(node)}
        software = {"$": "prov:SoftwareAgent", "type": "xsd:QName"}
        document["agent"][agent] = {"prov:label": node["run"], "prov:type": software}
        if id not in active:
            document["entity"][name] = record
            continue
        for key, time in (("prov:startTime", "time"), ("prov:endTime", "ended")):
            if at := moment(node.get(time)):
                record[key] = at.isoformat()
        document["activity"][name] = record
        document["wasAssociatedWith"][f"_:a{number}"] = {"prov:activity": name, "prov:agent": agent}
    for number, edge in enumerate(graph.edges):
        relation, cause, effect = _RELATIONS[edge.from_ in active, edge.to in active]
        ends = {cause: _qualified("node", edge.from_), effect: _qualified("node", edge.to)}
        document[relation][f"_:f{number}"] = ends | _prov_attributes(_edge_attributes(edge))
    yield json.dumps(document, indent=1) + "\n"


def _qualified(prefix: str, id: str) -> str:
    return f"{prefix}:{quote(id)}"


def _prov_attributes(attributes: Row) -> Row:
    return {
        f"spoor:{key}": {"$": str(value), "type": "xsd:long"} if type(value) is int else value
        for key, value in attributes.items()
        if key != "label"
    }


def _edge_attributes(edge: Edge) -> Row:
    return edge.model_dump(exclude={"from_", "to"}, exclude_none=True)


def graphml(graph: Graph) -> Iterator[str]:
    flows = [_edge_attributes(edge) for edge in graph.edges]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield from _keys("node", graph.nodes.values())
    yield from _keys("edge", flows)
    yield '<graph edgedefault="directed">\n'
    for id, node in graph.nodes.items():
        yield f"<node id={quoteattr(id)}>{_data('node', node)}</node>\n"
    for edge, flow in zip(graph.edges, flows, strict=True):
        ends = f"source={quoteattr(edge.from_)} target={quoteattr(edge.to)}"
        yield f"<edge {ends}>{_data('edge', flow)}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _keys(owner: str, rows: Iterable[Row]) -> Iterator[str]:
    samples: dict[str, object] = {key: row[key] for row in rows for key in row}
    for key in sorted(samples):
        kind = _XML_TYPES.get(type(samples[key]), "string")
        yield f'<key id="{owner}.{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n'


def _data(owner: str, attributes: Row) -> str:
    texts = ((k, v if isinstance(v, str) else json.dumps(v)) for k, v in attributes.items())
    return "".join(f'<data key="{owner}.{k}">{escape(_visible(text))}</data>' for k, text in texts)


def _visible(text: str) -> str:
    return visible(text, harmless=lambda character: not _CONTROLS.match(character))


def dot(graph: Graph) -> Iterator[str]:
    yield f"digraph {_quoted(graph.name)} {{\n  rankdir=LR;\n"
    for id, node in graph.nodes.items():
        label = node["label"][:DOT_LABEL] + "…" * (len(node["label"]) > DOT_LABEL)
        shape = _SHAPES.get(node["kind"], "ellipse")
        yield f"  {_quoted(id)} [label={_quoted(label)}, shape={shape}, class={node['kind']}];\n"
    for edge in graph.edges:
        looks = f"label={_quoted(edge.kind)}, style={_STYLES[edge.grade]}"
        yield f"  {_quoted(edge.from_)} -> {_quoted(edge.to)} [{looks}];\n"
    yield "}\n"


def _quoted(text: str) -> str:
    """Graphviz reads backslashes as escapes, and entities even in plain labels."""
    plain = _visible(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return '"' + plain.replace("\n", "\\n") + '"'
