"""Finds the reader for a file."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points

from ..core.errors import EnvironmentFault
from . import formats
from .reader import Reader
from .source import Source

ENTRY_POINT_GROUP = "agentspoor.readers"


@cache
def all_readers() -> tuple[Reader, ...]:
    """The built-in readers, then those of other packages."""
    names = sorted(each.name for each in pkgutil.iter_modules(formats.__path__) if each.ispkg)
    built_in = [import_module(f"{formats.__name__}.{name}.reader").READER for name in names]
    plugins = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)
    return (*built_in, *map(_load, plugins))


def reader_for(source: Source) -> Reader | None:
    head = source.head()
    return next((reader for reader in all_readers() if reader.claims(head)), None)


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
