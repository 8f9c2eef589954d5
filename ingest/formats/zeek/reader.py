"""Zeek's logs. `Reading` joins all those of a run at once."""

from collections.abc import Iterator

from ...account import Account
from ...events import Event
from ...reader import Reader
from ...source import Source
from .join import join
from .rows import is_log


def _read(source: Source, account: Account) -> Iterator[Event]:
    return join([(source, account)])


READER = Reader("zeek", "network", is_log, _read)
