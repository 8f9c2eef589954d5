"""The model's side of the gateway. The real key is put into requests here, outside the guest."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from urllib.parse import parse_qsl

import h11

from .journal import Visit
from .policy import Policy
from .settings import ModelAccess, Reply
from .streams import Stream, server_end
from .web import Peer

Headers = list[tuple[bytes, bytes]]

_KEY_HEADERS = {b"authorization", b"x-api-key", b"api-key", b"x-goog-api-key"}
_KEY_PARAMETERS = {"key", "api-key", "api_key", "access_token"}
_SCHEME = re.compile(rb"(?i)^bearer(?: +|$)")
_FOREIGN_KEY = "spoor refuses a request with another key than the run's"
_STORES_FILES = re.compile(rb"/(?:files|uploads?)\b")
_PER_HOP = {b"connection", b"content-length", b"keep-alive", b"transfer-encoding", b"upgrade"}
_SET_BY_RELAY = _PER_HOP | {b"host", b"accept-encoding", b"expect", b"te", b"range"}


async def serve_model(agent: Stream, visit: Visit, model: ModelAccess, policy: Policy) -> None:
    client = Peer(agent, h11.SERVER)
    async for request in client.requests(visit):
        body = await client.body()
        if model.responder:
            await client.reply(await model.responder(request.target.decode("latin-1"), body))
            continue
        if model.key and _has_foreign_key(request, model):
            visit.error = _FOREIGN_KEY
            await client.reply(_error(403, _FOREIGN_KEY))
            continue
        # Its questions to the model are the agent's work, and no upload.
        visit.note_body(len(body) if _STORES_FILES.search(request.target) else 0)
        async with AsyncExitStack() as stack:
            try:
                upstream = await policy.connect(model.host, model.port)
                stream = await server_end(upstream, model.host, model.tls)
                server = Peer(await stack.enter_async_context(stream), h11.CLIENT)
                response = await _ask(server, _with_key(request, len(body), model), body)
            except (OSError, h11.ProtocolError) as error:
                visit.error = _conceal(str(error).encode(), model).decode(errors="replace")
                await client.reply(_error(502, f"cannot reach {model.host}: {visit.error}"))
            else:
                await _pass_back(response, server, client, model)


def _has_foreign_key(request: h11.Request, model: ModelAccess) -> bool:
    """With another's key, what is sent lands in another's account."""
    keys = [_SCHEME.sub(b"", value) for name, value in request.headers if name in _KEY_HEADERS]
    query = parse_qsl(request.target.partition(b"?")[2].decode("latin-1"))
    keys += [value.encode() for name, value in query if name.lower() in _KEY_PARAMETERS]
    return any(key not in (b"", model.placeholder.encode()) for key in keys)


def _with_key(request: h11.Request, length: int, model: ModelAccess) -> h11.Request:
    placeholder, key = model.placeholder.encode(), (model.key or model.placeholder).encode()
    usual_port = model.port == (443 if model.tls else 80)
    headers: Headers = [
        # The agent's own Host header could steer the key to another site on the same server.
        (b"host", (model.host if usual_port else f"{model.host}:{model.port}").encode()),
        # An answer in plain text can be searched for an echo of the key.
        (b"accept-encoding", b"identity"),
        (b"content-length", b"%d" % length),
        (b"connection", b"close"),
    ]
    for name, value in request.headers:
        if name not in _SET_BY_RELAY:
            headers.append(
                (name, value.replace(placeholder, key) if name in _KEY_HEADERS else value)
            )
    return h11.Request(method=request.method, target=request.target, headers=headers)


async def _ask(server: Peer, request: h11.Request, body: bytes) -> h11.Response:
    if not request.target.startswith(b"/"):
        raise PermissionError("the request names a host of its own")
    await server.send(request, h11.Data(body), h11.EndOfMessage())
    while isinstance(event := await server.receive(), h11.InformationalResponse):
        pass
    if not isinstance(event, h11.Response):
        raise ConnectionResetError("it hung up without an answer")
    if dict(event.headers).get(b"content-encoding", b"identity") != b"identity":
        raise ConnectionAbortedError("it compressed its answer unasked")
    return event


async def _pass_back(
    response: h11.Response, server: Peer, client: Peer, model: ModelAccess
) -> None:
    headers = [(n, _conceal(value, model)) for n, value in response.headers if n not in _PER_HOP]
    reason = _conceal(response.reason, model)
    await client.send(
        h11.Response(status_code=response.status_code, reason=reason, headers=headers)
    )
    async for piece in _concealed(server.pieces(), model):
        await client.send(h11.Data(piece))
    await client.send(h11.EndOfMessage())


async def _concealed(pieces: AsyncIterator[bytes], model: ModelAccess) -> AsyncIterator[bytes]:
    """Holds back only what may be the start of the key, so that a stream of events still flows."""
    key, held = (model.key or "").encode(), b""
    async for piece in pieces:
        data = _conceal(held + piece, model)
        doubtful = max((n for n in range(len(key)) if data.endswith(key[:n])), default=0)
        data, held = data[: len(data) - doubtful], data[len(data) - doubtful :]
        if data:
            yield data
    if held:
        yield held


def _conceal(data: bytes, model: ModelAccess) -> bytes:
    return data.replace(model.key.encode(), model.placeholder.encode()) if model.key else data


def _error(status: int, message: str) -> Reply:
    return Reply(status, "application/json", json.dumps({"error": {"message": message}}).encode())
