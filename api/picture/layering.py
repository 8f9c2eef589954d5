"""Sugiyama's method, for a connected graph without cycles: layers, an order in each, then lanes.

Nodes are numbers. A link that skips layers is cut into steps, through a made-up node in each.
"""

from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import median

Step = tuple[int, int]
Neighbours = list[list[int]]

_SWEEPS = 8
_BEND_WIDTH = 0.3
"""Of a lane. A box takes a whole one."""


class Layering:
    """`layer` and `lane` are by node. `ways` has the nodes along each link, with both its ends."""

    def __init__(self, count: int, links: Sequence[Step]) -> None:
        self._real = count
        self.layer = _layers(count, links)
        self.ways = [self._way(a, b) for a, b in links]
        self._steps = [step for way in self.ways for step in pairwise(way)]
        self._above, self._below = _neighbours(len(self.layer), self._steps)
        self._rows = self._first_rows()
        self._rows = min(self._orders(), key=self._crossings)
        lanes = min(self._placements(), key=self._slant)
        left = min(lanes)
        self.lane = [round(lane - left, 3) for lane in lanes]

    def _way(self, a: int, b: int) -> list[int]:
        first = len(self.layer)
        self.layer += range(self.layer[a] + 1, self.layer[b])
        return [a, *range(first, len(self.layer)), b]

    def _first_rows(self) -> list[list[int]]:
        """In the order of a walk from the end that most flows share, which untangles a tree."""
        rows: list[list[int]] = [[] for _ in range(max(self.layer) + 1)]
        sources = [node for node in range(self._real) if not self._above[node]]
        sinks = [node for node in range(self._real) if not self._below[node]]
        stack, seen = min(sources, sinks, key=len)[:1], set[int]()
        while stack:
            if (node := stack.pop()) not in seen:
                seen.add(node)
                rows[self.layer[node]].append(node)
                stack += reversed(self._above[node] + self._below[node])
        return rows

    def _sweeps(self) -> Iterator[tuple[range, Neighbours]]:
        """Down and up in turn: the layers to visit, and the neighbours that were just visited."""
        for _ in range(_SWEEPS // 2):
            yield range(len(self._rows)), self._above
            yield range(len(self._rows) - 1, -1, -1), self._below

    def _orders(self) -> Iterator[list[list[int]]]:
        rows = [*self._rows]
        yield [*rows]
        place = _positions(rows)
        for layers, near in self._sweeps():
            for n in layers:
                pull = {
                    v: sum(place[u] for u in near[v]) / len(near[v]) for v in rows[n] if near[v]
                }
                # A node that nothing pulls keeps its place.
                moved = iter(sorted(pull, key=pull.__getitem__))
                rows[n] = [next(moved) if node in pull else node for node in rows[n]]
                place |= _positions([rows[n]])
            yield [*rows]

    def _crossings(self, rows: list[list[int]]) -> int:
        place, count = _positions(rows), 0
        for row in rows:
            ends: list[int] = []
            for end in (e for node in row for e in sorted(place[v] for v in self._below[node])):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
        return count

    def _placements(self) -> Iterator[list[float]]:
        lane = [0.0] * len(self.layer)
        offsets = [self._packed(row) for row in self._rows]
        for layers, near in self._sweeps():
            for n in layers:
                wishes = [
                    median(lane[other] for other in near[node]) if near[node] else lane[node]
                    for node in self._rows[n]
                ]
                for node, granted in zip(self._rows[n], _spaced(wishes, offsets[n]), strict=True):
                    lane[node] = granted
            yield [*lane]

    def _packed(self, row: list[int]) -> list[float]:
        widths = [1 if node < self._real else _BEND_WIDTH for node in row]
        return list(accumulate(((a + b) / 2 for a, b in pairwise(widths)), initial=0.0))

    def _slant(self, lane: list[float]) -> float:
        return round(sum((lane[a] - lane[b]) ** 2 for a, b in self._steps), 6)


def _neighbours(count: int, steps: Sequence[Step]) -> tuple[Neighbours, Neighbours]:
    above: Neighbours = [[] for _ in range(count)]
    below: Neighbours = [[] for _ in range(count)]
    for a, b in steps:
        above[b].append(a)
        below[a].append(b)
    return above, below


def _layers(count: int, links: Sequence[Step]) -> list[int]:
    """Each node goes as early as it can, then towards the side where more of its links lead."""
    above, below = _neighbours(count, links)
    order = list(TopologicalSorter(dict(enumerate(above))).static_order())
    layer = [0] * count
    for node in order:
        layer[node] = max((layer[other] + 1 for other in above[node]), default=0)
    for node in reversed(order):
        layer[node] = min((layer[other] - 1 for other in below[node]), default=layer[node])
    for node in order:
        if len(above[node]) > len(below[node]):
            layer[node] = max(layer[other] + 1 for other in above[node])
    return layer


def _positions(rows: list[list[int]]) -> dict[int, int]:
    return {node: position for row in rows for position, node in enumerate(row)}


def _spaced(wishes: list[float], offsets: list[float]) -> list[float]:
    """The lanes nearest the wishes that lie at least as far apart as the offsets do."""
    # Nodes that would collide move as one block, to the mean of their wishes.
    blocks: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        shift, size = wish - offset, 1
        while blocks and blocks[-1][0] > shift:
            other, more = blocks.pop()
            shift, size = (shift * size + other * more) / (size + more), size + more
        blocks.append((shift, size))
    shifts = (shift for shift, size in blocks for _ in range(size))
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
