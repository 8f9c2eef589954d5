"""laurel's JSON: the audit log with one event to a line."""

import re
from collections.abc import Iterator

from ...account import Account
from ...events import Event
from ...jsonl import first_records
from ...reader import Reader
from ...source import Source
from ..auditd.translate import translate
from .records import assemble

_STAMP = re.compile(r"\d+\.\d{3}:\d+")
_FIRST_KEY = re.compile(rb'\s*\{"ID":"\d+\.\d{3}:\d+"')


def _claims(head: bytes) -> bool:
    if _FIRST_KEY.match(head):
        return True
    return b'"ID"' in head and any(
        _STAMP.fullmatch(str(record.get("ID"))) for record in first_records(head)
    )


def _read(source: Source, account: Account) -> Iterator[Event]:
    return translate(assemble(source, account))


READER = Reader("laurel", "syscalls", _claims, _read)
