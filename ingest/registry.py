"""Finds the reader for a file."""

import pkgutil
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from ..core.errors import EnvironmentFault
from . import formats
from .reader import Reader
from .source import Source

T = TypeVar("T")

ENTRY_POINT_GROUP = "agentspoor.readers"


@cache
def all_readers() -> tuple[Reader, ...]:
    """The built-in readers, then those of other packages."""
    plugins = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)
    return (*_built_in(), *map(_load, plugins))


def reader_for(source: Source) -> Reader | None:
    head = source.head()
    for reader in all_readers():
        if reader not in _built_in() and _claims_as_binary(reader, source):
            return _of_binary(reader)
        if reader.claims(head):
            return reader
    return None


@cache
def _built_in() -> tuple[Reader, ...]:
    names = sorted(each.name for each in pkgutil.iter_modules(formats.__path__) if each.ispkg)
    return tuple(import_module(f"{formats.__name__}.{name}.reader").READER for name in names)


def _claims_as_binary(plugin: Reader, source: Source) -> bool:
    """A plugin does not say whether its format is text, and decoding would spoil any other."""
    head = source.as_binary().head()
    return b"\0" in head and plugin.claims(head)


def _of_binary(plugin: Reader) -> Reader:
    return replace(
        plugin,
        read=_given_binary(plugin.read),
        conversations=plugin.conversations and _given_binary(plugin.conversations),
        lineage=plugin.lineage and _given_binary(plugin.lineage),
    )


def _given_binary(work: Callable[..., T]) -> Callable[..., T]:
    def on_bytes(source: Source, *others: object) -> T:
        return work(source.as_binary(), *others)

    return on_bytes


def _load(entry: EntryPoint) -> Reader:
    plugin = f"the reader plugin {entry.name} ({entry.value})"
    try:
        loaded = entry.load()
    except Exception as error:
        raise EnvironmentFault(f"{plugin} does not load: {error}") from error
    reader = getattr(loaded, "READER", loaded)
    if not isinstance(reader, Reader):
        raise EnvironmentFault(f"{plugin} is not a Reader")
    return reader
