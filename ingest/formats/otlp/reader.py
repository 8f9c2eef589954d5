"""OTLP traces as JSON: one request, a list of them, or one to a line."""

from collections.abc import Iterator

from ...account import Account
from ...conversation import as_list, as_object, as_objects
from ...document import documents, first_document, located
from ...events import Event
from ...reader import Reader
from ...source import Source
from .events import SpanReader
from .spans import RESOURCE_KEYS, spans


def _claims(head: bytes) -> bool:
    if b'"spans"' not in head:
        return False
    first = first_document(head)
    request = as_object((as_list(first) or [first])[0])
    request = as_object(request.get("trace")) or request
    return any(as_objects(request.get(key)) for key in RESOURCE_KEYS)


def _read(source: Source, account: Account) -> Iterator[Event]:
    requests = [request for value in documents(source, account) for request in located(value)]
    reader = SpanReader(source.name)
    yield from reader.take(
        span
        for request in requests
        for span in spans(as_object(request.get("trace")) or request, request.line)
    )
    yield from reader.finish()
    for reason, count in reader.ignored.items():
        account.pass_over(reason, count)


READER = Reader("otlp", "transcript", _claims, _read)
