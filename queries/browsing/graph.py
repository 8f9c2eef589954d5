"""One run's graph, a page at a time. Functions that take `seqs` answer for each of those nodes."""

import re
from collections.abc import Sequence

from ...core.errors import InputError, hint
from ..nodes import node_id
from ..reader import StoreReader
from .models import Entity, Event, EventType, Relationship, Surroundings
from .paging import Page, Window, read_page
from .reader import EDGE_TYPES, PageReader, browse
from .timeline import Timeline

ON_FILES = ("READ", "WROTE", "EXECUTED", "DELETED", "RENAMED", "LINKED", "CHANGED")
ON_HOSTS = ("CONNECTED",)

_BY_SEQ = (int,)
_BY_TIME = (int, int, int, str)


def split_id(id: str) -> tuple[str, int]:
    """The run and the number in a node's id."""
    if match := re.fullmatch(r"(.+)/([0-9]{1,18})", id):
        return match[1], int(match[2])
    raise InputError(f"{id[:200]!r} is not a node's id, which reads like {node_id('exfil', 12)!r}")


def nodes(store: StoreReader, run: str, seqs: Sequence[int]) -> list[Entity | None]:
    def work(reader: PageReader) -> list[Entity | None]:
        found = map(reader.node, reader.scope.call("browse/nodes", seqs=list(seqs)))
        by_seq = {node.seq: node for node in found}
        return [by_seq.get(seq) for seq in seqs]

    return browse(store, run, work)


def surroundings(store: StoreReader, run: str, seqs: Sequence[int]) -> list[Surroundings]:
    def work(reader: PageReader) -> list[Surroundings]:
        found: dict[int, Surroundings] = {}
        for row in reader.scope.call("browse/surroundings", seqs=list(seqs)):
            near = {k: reader.entity(row[k]) for k in ("parent", "call", "result") if row[k]}
            found[row["seq"]] = Surroundings.model_validate(row | near)
        if len(found) < len(set(seqs)):
            raise InputError(f"{run} was loaded anew while it was being read")
        return [found[seq] for seq in seqs]

    return browse(store, run, work)


def relationships(
    store: StoreReader,
    run: str,
    seqs: Sequence[int],
    window: Window,
    types: Sequence[str] | None = None,
) -> list[Page[Relationship]]:
    for type in types or ():
        if type not in EDGE_TYPES:
            raise InputError(f"no relationship is called {type!r}.{hint(type, [*EDGE_TYPES])}")
    shape = (str, str, int, str)
    return browse(
        store,
        run,
        lambda r: r.pages("relationships", seqs, window, shape, r.relationship, types=types),
    )


def transcript(
    store: StoreReader, run: str, window: Window, everything: bool = False
) -> Page[Entity]:
    return browse(
        store, run, lambda r: r.page("transcript", window, _BY_SEQ, r.node, everything=everything)
    )


def tool_calls(store: StoreReader, run: str, window: Window) -> Page[Entity]:
    return browse(store, run, lambda r: r.page("tool_calls", window, _BY_SEQ, r.node))


def roots(store: StoreReader, run: str, window: Window, everything: bool = False) -> Page[Entity]:
    return browse(
        store, run, lambda r: r.page("roots", window, _BY_SEQ, r.node, everything=everything)
    )


def children(
    store: StoreReader, run: str, seqs: Sequence[int], window: Window
) -> list[Page[Entity]]:
    return browse(store, run, lambda r: r.pages("children", seqs, window, _BY_SEQ, r.node))


def launched(
    store: StoreReader, run: str, seqs: Sequence[int], window: Window
) -> list[Page[Entity]]:
    return browse(store, run, lambda r: r.pages("launched", seqs, window, _BY_SEQ, r.node))


def effects(
    store: StoreReader,
    run: str,
    seqs: Sequence[int],
    window: Window,
    types: Sequence[str],
    everything: bool = False,
) -> list[Page[Event]]:
    """What tool calls really did: `types` is ON_FILES or ON_HOSTS."""

    def work(reader: PageReader) -> list[Page[Event]]:
        make = reader.event if everything else reader.notable_event
        return reader.pages("effects", seqs, window, _BY_TIME, make, types=types)

    return browse(store, run, work)


def timeline(
    store: StoreReader,
    run: str,
    window: Window,
    types: Sequence[EventType] | None = None,
    everything: bool = False,
) -> Page[Event]:
    roles = ["tool", "harness", "background"] if everything else ["tool"]

    def work(reader: PageReader) -> Page[Event]:
        make = reader.event if everything else reader.notable_event
        rows = Timeline(reader.scope, roles, types).rows
        return read_page(window, window.key(*_BY_TIME), rows, make)

    return browse(store, run, work)
