"""A run's nodes: the transcript, the process tree, the timeline, and any node by its id."""

from typing import Annotated, Any

import strawberry

from ...core.errors import InputError
from ...queries.answers import Evidence
from ...queries.browsing import graph, raw
from ...queries.browsing.models import (
    ENTITIES,
    Cited,
    Entity,
    Event,
    Message,
    Process,
    Relationship,
    Surroundings,
    ToolCall,
    ToolResult,
)
from ...queries.browsing.paging import DEFAULT_PAGE, Page, Window
from ...queries.browsing.reader import NODE_TYPES
from ...queries.browsing.runs import Run
from ..context import Info
from ..derive import Shape
from ..derive import types as schema
from .common import After, EventType, Everything, First

MaxLength = Annotated[
    int | None, strawberry.argument(description="Give at most so many characters.")
]

schema.shape(Entity, Shape(interface=True, hide=["seq", "reference"]))
schema.shape(Relationship, Shape(hide=["run", "reference"]))
schema.shape(Event, Shape(hide=["run", "reference"]))
for label, model in ENTITIES.items():
    # To Relay clients, a type called Connection is a page.
    name = "NetworkConnection" if label == "Connection" else label
    declared = NODE_TYPES[label]
    schema.shape(model, Shape(name, declared.meaning, meanings=declared.properties))


@schema.field("Query")
async def node(info: Info, id: str) -> Entity | None:
    """One node, by the id that slices and diagnoses give it. Null if its run has no such node."""
    return await info.context.batched(graph.nodes, *graph.split_id(id))


@schema.field(Run)
def transcript(
    root: Run,
    info: Info,
    everything: Everything = False,
    first: First = DEFAULT_PAGE,
    after: After = None,
) -> Page[Entity]:
    """Each `Message`, `ToolCall` and `ToolResult`, in order."""
    return graph.transcript(info.context.store, root.run, Window(first, after), everything)


@schema.field(Run)
def tool_calls(
    root: Run, info: Info, first: First = DEFAULT_PAGE, after: After = None
) -> Page[ToolCall]:
    """The calls that the model asked for, in order."""
    return _narrowed(graph.tool_calls(info.context.store, root.run, Window(first, after)))


@schema.field(Run)
def process_tree(
    root: Run,
    info: Info,
    everything: Everything = False,
    first: First = DEFAULT_PAGE,
    after: After = None,
) -> Page[Process]:
    """The top level of the process tree; `children` gives the next."""
    return _narrowed(graph.roots(info.context.store, root.run, Window(first, after), everything))


@schema.field(Run)
def events(
    root: Run,
    info: Info,
    types: list[EventType] | None = None,
    everything: Everything = False,
    first: First = DEFAULT_PAGE,
    after: After = None,
) -> Page[Event]:
    """The timeline, oldest first."""
    return graph.timeline(info.context.store, root.run, Window(first, after), types, everything)


@schema.field(Entity, Relationship, Event)
async def evidence(root: Cited, info: Info) -> Evidence | None:
    """The first record behind it, quoted."""
    if root.reference is None:
        return None
    return await info.context.batched(raw.quoted, root.run, root.reference)


@schema.field(Entity)
async def relationships(
    root: Entity,
    info: Info,
    types: list[str] | None = None,
    first: First = DEFAULT_PAGE,
    after: After = None,
) -> Page[Relationship]:
    """Its relationships with other nodes, in both directions, by type."""
    wanted, window = None if types is None else tuple(types), Window(first, after)
    return await info.context.batched(graph.relationships, root.run, root.seq, window, wanted)


@schema.field(Entity)
async def raised(root: Entity, info: Info) -> list[str]:
    """The classes of the alerts, and the kinds of the findings, that concern it."""
    return (await _around(root, info)).raised


@schema.field(Process)
async def parent(root: Process, info: Info) -> Process | None:
    """The process that forked it, or became it by exec."""
    return (await _around(root, info)).parent


@schema.field(Process)
async def child_count(root: Process, info: Info) -> int:
    """The number of its `children`."""
    return (await _around(root, info)).children


@schema.field(Process)
async def children(
    root: Process, info: Info, first: First = DEFAULT_PAGE, after: After = None
) -> Page[Process]:
    """The processes that it spawned, in order."""
    window = Window(first, after)
    return _narrowed(await info.context.batched(graph.children, root.run, root.seq, window))


@schema.field(Process, ToolResult)
async def call(root: Entity, info: Info) -> ToolCall | None:
    """The tool call whose first process, or whose result, this is."""
    return (await _around(root, info)).call


@schema.field(ToolCall)
async def result(root: ToolCall, info: Info) -> ToolResult | None:
    """What the call returned to the model."""
    return (await _around(root, info)).result


@schema.field(ToolCall)
async def processes(
    root: ToolCall, info: Info, first: First = DEFAULT_PAGE, after: After = None
) -> Page[Process]:
    """Every process that really ran for it, in order."""
    window = Window(first, after)
    return _narrowed(await info.context.batched(graph.launched, root.run, root.seq, window))


@schema.field(ToolCall)
async def files(
    root: ToolCall,
    info: Info,
    everything: Everything = False,
    first: First = DEFAULT_PAGE,
    after: After = None,
) -> Page[Event]:
    """What it really did to files: changes first, then reads."""
    asked = Window(first, after), graph.ON_FILES, everything
    return await info.context.batched(graph.effects, root.run, root.seq, *asked)


@schema.field(ToolCall)
async def hosts(
    root: ToolCall,
    info: Info,
    everything: Everything = False,
    first: First = DEFAULT_PAGE,
    after: After = None,
) -> Page[Event]:
    """The connections that it really made."""
    asked = Window(first, after), graph.ON_HOSTS, everything
    return await info.context.batched(graph.effects, root.run, root.seq, *asked)


@schema.field(Message, ToolResult)
async def text(root: Message | ToolResult, max_length: MaxLength = None) -> str:
    """The text. It was recorded, and is untrusted."""
    return _cut(root.text, max_length)


@schema.field(ToolCall)
async def input(root: ToolCall, max_length: MaxLength = None) -> str:
    """The arguments as the model wrote them."""
    return _cut(root.input, max_length)


def _cut(whole: str, length: int | None) -> str:
    if length is not None and length < 0:
        raise InputError("maxLength cannot be negative")
    return whole[:length]


async def _around(entity: Entity, info: Info) -> Surroundings:
    return await info.context.batched(graph.surroundings, entity.run, entity.seq)


def _narrowed(page: Page[Entity]) -> Page[Any]:
    """The procedure behind the page matches a single label."""
    return page
