"""spoor's own canonical events, one to a line."""

import re
from collections.abc import Iterator

from ...account import Account
from ...canonical import KEY, KINDS, from_record
from ...events import Event, Syscall
from ...jsonl import first_records, records
from ...reader import Reader
from ...source import Source

_FIRST_KEY = re.compile(rb'\s*\{\s*"spoor": ?"[a-z_]+"')


def _claims(head: bytes) -> bool:
    return bool(_FIRST_KEY.match(head)) or (
        b'"spoor"' in head and any(str(r.get(KEY)) in KINDS for r in first_records(head))
    )


def _read(source: Source, account: Account) -> Iterator[Event]:
    for line, record in records(source, account):
        kind = record.get(KEY)
        if isinstance(kind, str) and kind not in KINDS:
            account.ignore(f"event {kind[:80]}")
            continue
        # Evidence must point at a file that the run holds, wherever the event was first seen.
        record.update(source=source.name, line=line)
        if issubclass(KINDS.get(str(kind), Event), Syscall):
            record.setdefault("syscall", kind)
        try:
            event = from_record(record)
        except ValueError as error:
            account.reject(line, str(error))
            continue
        account.use()
        yield event


READER = Reader("events", "mixed", _claims, _read)
