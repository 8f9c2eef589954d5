"""What receivers share: the credential, the limits, and requests as lines for the spool."""

import base64
import hmac
import json
from typing import Any, cast

import orjson
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from ...ingest.conversation import as_objects
from ...ingest.formats.falco.alerts import is_alert
from ...ingest.formats.otlp.spans import RESOURCE_KEYS, spans
from ...ingest.jsonl import TOO_DEEP, JsonRecord, is_too_deep
from ...ingest.source import MIB

MAX_BODY_BYTES = 16 * MIB
"""Both as sent and once decompressed."""
MAX_REQUESTS = 16
"""At one time, for each receiver."""

_IDS = ("traceId", "spanId", "parentSpanId")


class BadRequest(Exception):
    """Sending it again cannot help."""


def is_authorised(token: str | None, header: str | None) -> bool:
    """Falco cannot set a header, but sends the password in its URL as Basic."""
    if token is None:
        return True
    scheme, _, given = (header or "").partition(" ")
    offered = given.strip().encode(errors="replace")
    if scheme.lower() == "basic":
        try:
            offered = base64.b64decode(offered).partition(b":")[2]
        except ValueError:
            return False
    return scheme.lower() in ("basic", "bearer") and hmac.compare_digest(offered, token.encode())


def falco_line(body: bytes) -> bytes:
    record = _json_object(body)
    if not is_alert(record):
        raise BadRequest("not a Falco alert: it needs rule, priority and time")
    return _line(record)


def json_traces_line(body: bytes) -> bytes:
    """Empty if the request holds no span."""
    request = _json_object(body)
    if request and not any(isinstance(request.get(key), list) for key in RESOURCE_KEYS):
        raise BadRequest("not an ExportTraceServiceRequest: it has no list resourceSpans")
    return _line(request) if next(spans(request, 1), None) else b""


def protobuf_traces_line(body: bytes) -> bytes:
    """The request as OTLP JSON, or empty if it holds no span."""
    try:
        message = ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        raise BadRequest("not an ExportTraceServiceRequest in protobuf") from None
    request = MessageToDict(message, use_integers_for_enums=True)
    found = [
        span
        for resource in as_objects(request.get("resourceSpans"))
        for scope in as_objects(resource.get("scopeSpans"))
        for span in as_objects(scope.get("spans"))
    ]
    # OTLP JSON departs from protobuf's own mapping here.
    for holder in (each for span in found for each in (span, *as_objects(span.get("links")))):
        holder.update({key: base64.b64decode(holder[key]).hex() for key in _IDS if key in holder})
    return _line(request) if found else b""


def _json_object(body: bytes) -> JsonRecord:
    try:
        value: Any = json.loads(body.decode("utf-8-sig", "surrogateescape"), strict=False)
    except RecursionError:
        raise BadRequest(TOO_DEEP) from None
    except ValueError as error:
        raise BadRequest(f"not JSON: {error}") from None
    if not isinstance(value, dict):
        raise BadRequest("not a JSON object")
    if is_too_deep(record := cast(JsonRecord, value)):
        raise BadRequest(TOO_DEEP)
    return record


def _line(record: JsonRecord) -> bytes:
    try:
        return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # Text that is not Unicode, or a very large number.
        return json.dumps(record, separators=(",", ":")).encode() + b"\n"
