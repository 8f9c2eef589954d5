"""Finds the points in a series of runs where those after are unlike those before."""

from collections.abc import Iterable, Mapping
from itertools import combinations, product
from math import sqrt
from statistics import fmean
from typing import NamedTuple

WINDOW = 5
"""Runs on each side of a point."""
LEAST_DROP = 0.15
"""With one pair to go by. It shrinks with the root of their number."""
NOISE_FACTOR = 3

Scores = Mapping[tuple[int, int], float]
"""The similarity of runs by their positions, the earlier first."""


class Point(NamedTuple):
    before: range
    after: range
    within: float
    across: float


def find_shifts(count: int, scores: Scores) -> list[Point]:
    """Takes the sharpest point, then looks on each side of it, never across it."""
    cuts: list[int] = []
    pending = [range(count)]
    while pending:
        span = pending.pop()
        points = [p for at in span[1:] if _stands_out(p := _point(span, at, scores), scores)]
        if points:
            at = max(points, key=lambda p: round(p.within - p.across, 9)).after.start
            cuts.append(at)
            pending += [range(span.start, at), range(at, span.stop)]
    edges = [0, *sorted(cuts), count]
    return [
        _point(range(start, stop), at, scores)
        for start, at, stop in zip(edges, edges[1:], edges[2:], strict=False)
    ]


def _point(span: range, at: int, scores: Scores) -> Point:
    before = range(max(at - WINDOW, span.start), at)
    after = range(at, min(at + WINDOW, span.stop))
    within, across = _samples(before, after, scores)
    return Point(before, after, fmean(within or [1]), fmean(across or [1]))


def _stands_out(point: Point, scores: Scores) -> bool:
    within, across = _samples(point.before, point.after, scores)
    if not within or not across:
        return False
    routine = _spread(within)
    if min(len(point.before), len(point.after)) > 1:
        # A second shift inside a window widens only the spread within it.
        routine = min(routine, _spread(across))
    return point.within - point.across >= max(
        LEAST_DROP / sqrt(len(within)), NOISE_FACTOR * routine
    )


def _samples(before: range, after: range, scores: Scores) -> tuple[list[float], list[float]]:
    def known(pairs: Iterable[tuple[int, int]]) -> list[float]:
        return [scores[pair] for pair in pairs if pair in scores]

    within = known(combinations(before, 2)) + known(combinations(after, 2))
    return within, known(product(before, after))


def _spread(values: list[float]) -> float:
    mean = fmean(values)
    return sqrt(fmean((value - mean) ** 2 for value in values))
