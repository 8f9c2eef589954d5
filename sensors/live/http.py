"""Receives Falco's `http_output` and OTLP traces over HTTP."""

import asyncio
import socket
import threading
import zlib
from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...ingest.source import MIB
from . import intake
from .intake import MAX_BODY_BYTES, MAX_REQUESTS, BadRequest
from .messages import Status
from .spool import Spool, SpoolFull

BODY_SECONDS = 30
SHUTDOWN_SECONDS = 3
IDLE_SECONDS = 120
"""Far from the 5 s between an exporter's batches, one of which might meet a closing connection."""

_JSON, _PROTOBUF = "application/json", "application/x-protobuf"
_TOO_LARGE = f"its body is over the limit of {MAX_BODY_BYTES // MIB} MiB"


@dataclass(frozen=True)
class Protocol:
    path: str
    decoders: Mapping[str, Callable[[bytes], bytes]]
    """By content type."""
    keep: Callable[[Spool, bytes], None]
    subject: str
    retries: bool
    """The sender tries again when it is put off."""


FALCO = Protocol(
    "/{path:path}", {_JSON: intake.falco_line}, Spool.add_falco, "An alert from Falco", False
)
OTLP = Protocol(
    "/v1/traces",
    {_JSON: intake.json_traces_line, _PROTOBUF: intake.protobuf_traces_line},
    Spool.add_traces,
    "An OTLP request",
    True,
)


class _Refusal(Exception):
    def __init__(self, status: int, cause: str, detail: str | None = None) -> None:
        """`cause` goes into the run's gaps, so it holds nothing that was sent."""
        self.status, self.cause, self.detail = status, cause, detail or cause


class _Receiver:
    def __init__(self, protocol: Protocol, spool: Spool, token: str | None) -> None:
        self._protocol, self._spool, self._token = protocol, spool, token
        # Requests beyond these wait unread, which holds their senders back.
        self._room = asyncio.Semaphore(MAX_REQUESTS)

    async def post(self, request: Request) -> Response:
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if not intake.is_authorised(self._token, request.headers.get("authorization")):
            return _reply(kind, 401, "the token is missing or wrong")
        if "origin" in request.headers:
            return _reply(kind, 403, "requests from web pages are refused")
        try:
            await self._take(request, kind)
        except _Refusal as refusal:
            self._count(refusal)
            return _reply(kind, refusal.status, refusal.detail)
        return _reply(kind, 200, "")

    async def _take(self, request: Request, kind: str) -> None:
        decoders = self._protocol.decoders
        if kind not in decoders:
            raise _Refusal(415, f"its content type is not {' or '.join(decoders)}")
        async with self._room:
            body = await _body(request)
            encoding = request.headers.get("content-encoding", "identity").lower()
            await run_in_threadpool(self._keep, decoders[kind], body, encoding)

    def _keep(self, decode: Callable[[bytes], bytes], body: bytes, encoding: str) -> None:
        try:
            if line := decode(_expanded(body, encoding)):
                self._protocol.keep(self._spool, line)
        except BadRequest as error:
            raise _Refusal(400, "it could not be decoded", str(error)) from None
        except SpoolFull:
            raise _Refusal(503, "the spool was full") from None

    def _count(self, refusal: _Refusal) -> None:
        subject = self._protocol.subject
        if refusal.status == 503 and self._protocol.retries:
            self._spool.count_loss(
                f"{subject} was put off, and is missing unless it was sent again"
            )
        else:
            self._spool.count_loss(f"{subject} was dropped, as {refusal.cause}")


async def _body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise _Refusal(413, _TOO_LARGE)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise _Refusal(413, _TOO_LARGE)
    except (TimeoutError, ClientDisconnect):
        raise _Refusal(408, "its body did not arrive") from None
    return bytes(body)


def _expanded(body: bytes, encoding: str) -> bytes:
    if encoding == "identity":
        return body
    if encoding not in ("gzip", "deflate"):
        raise _Refusal(415, "its encoding is neither gzip nor deflate")
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        content = stream.decompress(body, MAX_BODY_BYTES + 1)
    except zlib.error as error:
        raise BadRequest(f"not {encoding}: {error}") from None
    if len(content) > MAX_BODY_BYTES:
        raise _Refusal(413, _TOO_LARGE)
    if not stream.eof or stream.unused_data:
        raise BadRequest(f"not one whole {encoding} stream")
    return content


def _reply(kind: str, status: int, message: str) -> Response:
    headers = {401: {"WWW-Authenticate": 'Basic realm="spoor"'}, 503: {"Retry-After": "1"}}
    if kind == _PROTOBUF:
        body = Status(message=message.encode()).SerializeToString()
        return Response(body, status, headers.get(status), _PROTOBUF)
    return JSONResponse({"message": message} if message else {}, status, headers.get(status))


@contextmanager
def receiving_http(
    listener: socket.socket, protocol: Protocol, spool: Spool, token: str | None
) -> Generator[None]:
    route = Route(protocol.path, _Receiver(protocol, spool, token).post, methods=["POST"])
    config = uvicorn.Config(
        Starlette(routes=[route]),
        log_level="error",
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
