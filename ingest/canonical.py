"""Canonical events as JSON Lines: spoor's own format, described in docs/events.md."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, fields
from functools import cache
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError

from ..core.validation import first_error
from . import events
from .events import Event

KEY = "spoor"
"""The key whose value names the kind of event."""

_ABSTRACT = (Event, events.Syscall, events.Turn)
KINDS: dict[str, type[Event]] = {
    re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower(): kind
    for name, kind in vars(events).items()
    if isinstance(kind, type) and issubclass(kind, Event) and kind not in _ABSTRACT
}
_NAMES = {kind: name for name, kind in KINDS.items()}


def to_record(event: Event) -> dict[str, Any]:
    """The event as an object for `json.dumps`, without the values that are its defaults."""
    given = {name: getattr(event, name) for name, _ in _defaults(type(event))}
    for name, default in _defaults(type(event)):
        if given[name] == default:
            del given[name]
    return {KEY: _NAMES[type(event)], **given}


def to_line(event: Event) -> bytes:
    """One line of ASCII, with its line feed."""
    return json.dumps(to_record(event), default=asdict, separators=(",", ":")).encode() + b"\n"


def write_events(stream: Iterable[Event], file: IO[bytes]) -> None:
    file.writelines(map(to_line, stream))


def from_record(record: dict[str, Any]) -> Event:
    """The inverse of `to_record`, once through JSON. Raises ValueError, which names the key."""
    kind = KINDS.get(str(record.get(KEY)))
    if kind is None:
        raise ValueError(f"key {KEY}: not a kind of event")
    try:
        event = _adapter(kind).validate_python(record)
    except ValidationError as error:
        raise ValueError(f"key {first_error(error)}") from None
    for name, _ in _defaults(kind):
        if isinstance(value := getattr(event, name), int) and not -(2**63) <= value < 2**63:
            raise ValueError(f"key {name}: the number does not fit in 64 bits")
    return event


@cache
def _defaults(kind: type[Event]) -> list[tuple[str, object]]:
    return [(field.name, field.default) for field in fields(kind)]


@cache
def _adapter(kind: type[Event]) -> TypeAdapter[Event]:
    return TypeAdapter(kind)
