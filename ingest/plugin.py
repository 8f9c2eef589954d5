"""A reader that another package offers."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import EntryPoint
from typing import TypeVar

from ..core.errors import EnvironmentFault, InputError, SpoorError
from .account import Account
from .events import Event
from .reader import Reader
from .source import Source

T = TypeVar("T")


class Plugin:
    def __init__(self, entry: EntryPoint) -> None:
        self._name = f"the reader plugin {entry.name} ({entry.value})"
        try:
            loaded = entry.load()
        except Exception as error:
            raise EnvironmentFault(f"{self._name} does not load: {error}") from error
        reader = getattr(loaded, "READER", loaded)
        if not isinstance(reader, Reader):
            raise EnvironmentFault(f"{self._name} is not a Reader")
        self.reader = reader

    def reader_for(self, source: Source) -> Reader | None:
        """A plugin does not say whether its format is text, and decoding would spoil any other."""
        for binary in (True, False) if source.holds_nul() else (False,):
            if self._ask(lambda given: self.reader.claims(given.head()), binary, source):
                count, lineage = self.reader.conversations, self.reader.lineage
                return replace(
                    self.reader,
                    read=partial(self._read, binary),
                    conversations=count and partial(self._ask, count, binary),
                    lineage=lineage and partial(self._ask, lineage, binary),
                    binary=binary,
                )
        return None

    def _ask(self, question: Callable[[Source], T], binary: bool, source: Source) -> T:
        with self._given(source, binary) as given:
            return question(given)

    def _read(self, binary: bool, source: Source, account: Account) -> Iterator[Event]:
        with self._given(source, binary) as given:
            yield from self.reader.read(given, account)

    @contextmanager
    def _given(self, source: Source, binary: bool) -> Generator[Source]:
        try:
            yield source.as_binary() if binary else source
        except SpoorError:
            raise
        except Exception as error:
            cause = f"{self._name} failed: {type(error).__name__}: {error}"
            raise InputError(cause, file=source.name) from error
