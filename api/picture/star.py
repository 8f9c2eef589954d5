"""Draws a star graph: the run in the middle, and what it used most on both sides."""

import math
from collections.abc import Collection
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ...queries.answers import Star
from . import svg
from .shapes import colour, outline
from .words import fitted

MAX_PER_TYPE = 10

_WIDTH, _ROW, _REACH, _ROOM = 620, 21, 78, 31
_KINDS = {"commands": "process", "hosts": "host", "files": "file"}


class _Leaf(NamedTuple):
    kind: str
    name: str
    uses: int
    marked: bool


def draw_star(star: Star, marked: Collection[str] = ()) -> str:
    """Leaves whose names are `marked` come first, and are filled."""
    leaves: list[_Leaf] = []
    omitted = 0
    for type, kind in _KINDS.items():
        counts: dict[str, int] = getattr(star, type)
        used = [_Leaf(kind, name, count, name in marked) for name, count in counts.items()]
        used.sort(key=lambda leaf: (not leaf.marked, -leaf.uses, leaf.name))
        leaves += used[:MAX_PER_TYPE]
        omitted += len(used[MAX_PER_TYPE:])
    half = sum(leaf.kind != "file" for leaf in leaves)
    if abs(2 * half - len(leaves)) > MAX_PER_TYPE / 2:
        half = math.ceil(len(leaves) / 2)
    middle = max(half, len(leaves) - half, 3) * _ROW / 2 + 14
    root = svg.document(f"The star graph of {star.run}", _WIDTH, 2 * middle + 26)
    for side, column in ((-1, leaves[:half]), (1, leaves[half:])):
        for n, leaf in enumerate(column):
            _leaf(root, leaf, side, middle, (n - (len(column) - 1) / 2) * _ROW)
    svg.add(root, "circle", class_="ink", cx=_WIDTH / 2, cy=middle, r=8, fill=svg.INK)
    _legend(root, 2 * middle + 12, omitted)
    return svg.written(root)


def _leaf(root: Element, leaf: _Leaf, side: int, middle: float, rise: float) -> None:
    x = _WIDTH / 2 + side * _REACH * math.sqrt(1 - (rise / middle) ** 2 * 0.8)
    y, group = middle + rise, svg.add(root, "g", class_="leaf")
    svg.add(group, "title", f"{leaf.name[:500]}: {leaf.uses}")
    spoke = {"stroke": colour(leaf.kind), "stroke_width": min(1 + math.log2(leaf.uses) / 1.5, 5.0)}
    svg.add(group, "line", x1=_WIDTH / 2, y1=middle, x2=x, y2=y, stroke_opacity=0.45, **spoke)
    _mark(group, leaf.kind, x, y, filled=leaf.marked)
    times = f" \N{MULTIPLICATION SIGN}{leaf.uses}" if leaf.uses > 1 else ""
    look = {"font_family": svg.MONO, "font_weight": 700 if leaf.marked else None}
    text, anchor = fitted(leaf.name, _ROOM - len(times)) + times, "start" if side > 0 else "end"
    svg.ink(group, text, x + side * 13, y + 4, 11, text_anchor=anchor, **look)


def _mark(parent: Element, kind: str, x: float, y: float, *, filled: bool = False) -> None:
    tint, at = colour(kind), f"translate({x - 6.5:g} {y - 6:g})"
    fill = {"fill": tint} if filled else {"fill": svg.PAPER, "class_": "paper"}
    svg.add(parent, "path", d=outline(kind, 13, 12), transform=at, stroke=tint, **fill)


def _legend(root: Element, y: float, omitted: int) -> None:
    for x, (type, kind) in zip((22, 116, 180), _KINDS.items(), strict=True):
        _mark(root, kind, x, y)
        svg.aside(root, type, x + 12, y + 4, 11)
    if omitted:
        svg.aside(root, f"and {omitted:,} more", _WIDTH - 16, y + 4, 11, text_anchor="end")
