"""Pictures, and the records behind their arrows."""

import re
from collections.abc import Callable
from typing import Annotated

import strawberry

from ...core.errors import InputError
from ...queries.answers import Answer, Diagnosis, Evidence, Slice, Star
from ...queries.browsing import raw
from ...queries.browsing.runs import Run
from ...queries.hunts.hunt import HuntResult
from ..context import Info
from ..derive import Resolver, types
from ..picture import graphs
from ..picture.drawing import draw
from ..picture.hunted import of_hunt
from ..picture.model import Picture
from ..picture.star import draw_star
from .common import Everything

Expand = Annotated[
    list[str] | None,
    strawberry.argument(description="The ids of nodes whose direct neighbours are drawn too."),
]


def _picture_of(owner: type[Answer]) -> Callable[[Resolver], Resolver]:
    """A field takes its resolver's name, and several types have one called `picture`."""

    def add(resolver: Resolver) -> Resolver:
        resolver.__name__ = "picture"
        return types.field(owner)(resolver)

    return add


@_picture_of(Diagnosis)
def diagnosis_picture(
    root: Diagnosis, info: Info, origin: int = 0, expand: Expand = None
) -> Picture:
    """The paths to the terminal from the payloads and from one of `origins`, counted from 0."""
    return draw(graphs.expand(info.context.store, graphs.of_diagnosis(root, origin), expand or ()))


@_picture_of(Slice)
def slice_picture(
    root: Slice, info: Info, limit: int = 60, everything: Everything = False, expand: Expand = None
) -> Picture:
    """The `limit` nodes nearest the start, up to 500: a tree, unless `everything` is given."""
    graph = graphs.of_slice(root, limit, everything)
    return draw(graphs.expand(info.context.store, graph, expand or ()))


@_picture_of(HuntResult)
def hunt_picture(root: HuntResult, info: Info, expand: Expand = None) -> Picture:
    """The first 200 nodes in its rows, and the relationships in its rows that join them."""
    return draw(graphs.expand(info.context.store, of_hunt(root), expand or ()))


@types.field(Star)
def svg(root: Star, marked: list[str] | None = None) -> str:
    """A picture of the ten most used resources of each type. Names in `marked` stand out."""
    return draw_star(root, set(marked or ()))


@types.field(Run)
async def quote(root: Run, info: Info, reference: str) -> Evidence:
    """The record at `file:line`: a line, all the lines of an audit event, or a packet's number."""
    if not re.fullmatch(r"(?s).+:[0-9]{1,9}", reference):
        raise InputError(f"{reference[:200]!r} is not a reference, which reads like 'audit.log:12'")
    return await info.context.batched(raw.quoted, root.run, reference)
