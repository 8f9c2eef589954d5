"""Puts nodes into layers and lanes. Sizes are the drawing's business."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .layering import Layering

Link = tuple[str, str]


class Place(NamedTuple):
    layer: int
    lane: float


@dataclass
class Layout:
    places: dict[str, Place] = field(default_factory=dict[str, Place])
    bends: dict[Link, list[Place]] = field(default_factory=dict[Link, list[Place]])
    """For each link, from the lower layer to the higher, where it crosses those between."""
    layers: int = 0
    lanes: float = 0

    def put(self, place: Place) -> Place:
        self.layers = max(self.layers, place.layer + 1)
        self.lanes = max(self.lanes, place.lane + 1)
        return place


def arrange(nodes: Sequence[str], links: Sequence[Link]) -> Layout:
    """The same input gives the same layout. Parts that nothing joins stand side by side."""
    layout = Layout()
    for part in _parts(_without_cycles(nodes, links)):
        _add_part(layout, part)
    _add_loners(layout, [node for node in nodes if node not in layout.places])
    return layout


def _parts(links: list[Link]) -> list[list[Link]]:
    """The links of each set of nodes that hang together."""
    members: dict[str, list[str]] = {}
    for a, b in links:
        small, large = sorted((members.setdefault(a, [a]), members.setdefault(b, [b])), key=len)
        if small is not large:
            large += small
            members |= dict.fromkeys(small, large)
    parts: defaultdict[str, list[Link]] = defaultdict(list)
    for link in dict.fromkeys(links):
        parts[members[link[0]][0]].append(link)
    return list(parts.values())


def _add_part(layout: Layout, links: list[Link]) -> None:
    names = list(dict.fromkeys(node for link in links for node in link))
    number = {name: n for n, name in enumerate(names)}
    part = Layering(len(names), [(number[a], number[b]) for a, b in links])
    first = layout.lanes
    places = [
        layout.put(Place(layer, first + lane))
        for layer, lane in zip(part.layer, part.lane, strict=True)
    ]
    layout.places |= {name: places[n] for n, name in enumerate(names)}
    for link, way in zip(links, part.ways, strict=True):
        layout.bends[link] = [places[n] for n in way[1:-1]]


def _without_cycles(nodes: Sequence[str], links: Sequence[Link]) -> list[Link]:
    """Turns round the links that close a cycle, searching from the nodes that nothing leads to."""
    onward: defaultdict[str, list[str]] = defaultdict(list)
    for source, target in links:
        onward[source].append(target)
    targets = {target for _, target in links}
    finished: dict[str, int] = {}
    seen = set[str]()
    stack = [("", iter(sorted(nodes, key=targets.__contains__)))]
    while stack:
        node = next((n for n in stack[-1][1] if n not in seen), None)
        if node is None:
            finished[stack.pop()[0]] = len(finished)
        else:
            seen.add(node)
            stack.append((node, iter(onward[node])))
    return [(a, b) if finished[a] > finished[b] else (b, a) for a, b in links]


def _add_loners(layout: Layout, loners: list[str]) -> None:
    """In a grid, with about five times as many layers as lanes, since boxes are wide."""
    first, layers = layout.lanes, max(layout.layers, math.ceil(math.sqrt(5 * len(loners))))
    for n, node in enumerate(loners):
        layout.places[node] = layout.put(Place(n % layers, first + n // layers))
