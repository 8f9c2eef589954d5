"""The SDK's two streams of messages, over the input and output of a server in a trial."""

import logging
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress
from typing import IO

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from anyio.to_thread import run_sync
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCNotification, jsonrpc_message_adapter

MAX_LINE = 4 << 20
MAX_MESSAGES = 5000
"""Of a session. A server that sends more counts as gone."""

Streams = tuple[
    MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]
]

# With no handler, the SDK's warnings would bring a server's text to the terminal.
for _name in ("client", "mcp"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


@asynccontextmanager
async def streams(stdin: IO[bytes], stdout: IO[bytes]) -> AsyncGenerator[Streams]:
    heard, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, to_say = anyio.create_memory_object_stream[SessionMessage](MAX_MESSAGES)

    # A thread that is abandoned ends with the server.
    async def listen() -> None:
        with heard, suppress(anyio.BrokenResourceError):
            for _ in range(MAX_MESSAGES):
                if not (message := await run_sync(_read, stdout, abandon_on_cancel=True)):
                    break
                await heard.send(message)

    async def speak() -> None:
        async for message in to_say:
            await run_sync(_write, stdin, message, abandon_on_cancel=True)

    with heard, incoming, outgoing, to_say:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(listen)
            tasks.start_soon(speak)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()


def _read(stdout: IO[bytes]) -> SessionMessage | None:
    """Skips what is no message, and notifications, none of which reaches a model."""
    while line := stdout.readline(MAX_LINE):
        if line.lstrip().startswith(b"{"):
            with suppress(ValueError):
                text = line.decode(errors="replace")
                message = jsonrpc_message_adapter.validate_json(text, by_name=False)
                if not isinstance(message, JSONRPCNotification):
                    return SessionMessage(message)
    return None


def _write(stdin: IO[bytes], message: SessionMessage) -> None:
    line = message.message.model_dump_json(by_alias=True, exclude_unset=True)
    with suppress(BrokenPipeError, ValueError):
        stdin.write(line.encode() + b"\n")
        stdin.flush()
