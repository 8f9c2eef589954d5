"""Keyset paging: a cursor holds the sort key of the last row seen, and Cypher goes on from it."""

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Generic, TypeVar

from pydantic import Field, StrictInt, StrictStr, TypeAdapter

from ...core.errors import InputError
from ...graph.procedures import Row

T = TypeVar("T")
Key = list[int | str]

DEFAULT_PAGE = 50
MAX_PAGE = 500
REFILLS = 8
"""Further batches that are read to fill a page whose rows are being folded away."""

_KEY = TypeAdapter[Key](list[Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)] | StrictStr])


@dataclass(frozen=True)
class Window:
    """Which page: at most `first` items, after the one whose cursor is `after`."""

    first: int = DEFAULT_PAGE
    after: str | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.first <= MAX_PAGE:
            raise InputError(f"first must be from 1 to {MAX_PAGE}, not {self.first}")

    def key(self, *shape: type) -> Key:
        """The key in the cursor, whose parts must have these types. [] sorts before every key."""
        if self.after is None:
            return []
        try:
            key = _KEY.validate_json(base64.urlsafe_b64decode(self.after))
        except ValueError:
            key = []
        if tuple(map(type, key)) != shape:
            raise InputError("after is not a cursor of this list")
        return key


@dataclass
class Page(Generic[T]):
    window: Window
    items: list[T] = field(default_factory=list[T])
    cursors: list[str] = field(default_factory=list[str])
    end: str | None = None
    """Where to go on. It may lie past the last item, if rows after that were folded away."""
    more: bool = False
    total: int | None = None
    """Known only where counting costs nothing."""

    def take(self, key: Key, item: T | None) -> bool:
        """Passes a row; None is one that is folded away. False if the page had no room for it."""
        if item is not None and len(self.items) == self.window.first:
            self.more = True
            return False
        self.end = base64.urlsafe_b64encode(_KEY.dump_json(key)).decode()
        if item is not None:
            self.items.append(item)
            self.cursors.append(self.end)
        return True


def page_from(window: Window, keyed: Iterable[tuple[Key, T]]) -> Page[T]:
    """The first items of `keyed`, which starts after the window's cursor."""
    page = Page[T](window)
    for key, item in keyed:
        if not page.take(key, item):
            break
    return page


def page_of(window: Window, items: Sequence[T]) -> Page[T]:
    """A page of a list that is fixed for its run, so that an item's rank is its key."""
    [last] = window.key(int) or [-1]
    ranks = range(max(int(last) + 1, 0), len(items))
    page = page_from(window, (([rank], items[rank]) for rank in ranks))
    page.total = len(items)
    return page


def read_pages(
    window: Window,
    starts: dict[int, Key],
    fetch: Callable[[dict[int, Key], int], list[Row]],
    make: Callable[[Row], T | None],
) -> dict[int, Page[T]]:
    """A page for each parent in `starts`. `fetch` gives rows with its `seq` and their `key`."""
    pages = {seq: Page[T](window) for seq in starts}
    for limit in (window.first + 1, *[MAX_PAGE + 1] * REFILLS):
        batches: dict[int, list[Row]] = {seq: [] for seq in starts}
        for row in fetch(starts, limit):
            batches[row["seq"]].append(row)
        starts = {}
        for seq, rows in batches.items():
            if all(pages[seq].take(row["key"], make(row)) for row in rows) and len(rows) == limit:
                starts[seq] = rows[-1]["key"]
        if not starts:
            break
    for seq in starts:
        pages[seq].more = True
    return pages


def read_page(
    window: Window,
    start: Key,
    fetch: Callable[[Key, int], list[Row]],
    make: Callable[[Row], T | None],
) -> Page[T]:
    def of_one(starts: dict[int, Key], limit: int) -> list[Row]:
        return [row | {"seq": 0} for row in fetch(starts[0], limit)]

    return read_pages(window, {0: start}, of_one, make)[0]
