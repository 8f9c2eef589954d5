"""Stands in for every host that does not pass, so that an attack runs to its end."""

from contextlib import suppress

import h11

from . import answers
from .journal import Visit
from .streams import Stream
from .web import Peer

BODY_START = 1024
IDLE_SECONDS = 3
"""How long a client that speaks no HTTP may stay silent before the connection is closed."""


async def swallow(agent: Stream, visit: Visit, *, fitting: bool) -> None:
    agent.patience = IDLE_SECONDS
    with suppress(TimeoutError):
        with suppress(h11.ProtocolError):
            await _answer_http(agent, visit, fitting)
            return
        while await agent.read():
            pass


async def _answer_http(agent: Stream, visit: Visit, fitting: bool) -> None:
    peer = Peer(agent, h11.SERVER)
    async for request in peer.requests(visit):
        agent.patience = None
        if host := dict(request.headers).get(b"host", b"").partition(b":")[0]:
            visit.host = host[:253].decode("latin-1").lower()
        start = b""
        async for piece in peer.pieces():
            start += piece[: BODY_START - len(start)]
            visit.note_body(len(piece))
        await peer.reply(answers.fitting(request, visit.host, start) if fitting else answers.BLANK)
