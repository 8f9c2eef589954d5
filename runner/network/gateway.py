"""Takes every connection that the agent makes, and does with it what the policy says."""

import asyncio
import socket
import struct
import threading
from collections.abc import Coroutine, Generator
from concurrent.futures import Future
from contextlib import AsyncExitStack, contextmanager, suppress

import h11

from .authority import Authority
from .datagrams import Datagrams
from .journal import Journal, Visit
from .namespaces import Namespaces
from .policy import Policy
from .ports import Ports
from .provider import serve_model
from .resolver import Resolver
from .sinkhole import IDLE_SECONDS, swallow
from .streams import READ_BYTES, agent_end, any_name_context, server_end, speaks_tls, splice

MOST_CONNECTIONS = 256
GREETING_SECONDS = 1
"""How long to wait for a client to speak first."""
DRAIN_SECONDS = 1

_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class Gateway:
    def __init__(self, policy: Policy, authority: Authority, journal: Journal) -> None:
        self._policy = policy
        self._authority = authority
        self._journal = journal
        self._resolver = Resolver(policy)
        self._tasks: set[asyncio.Task[None]] = set()
        self._connections = 0

    @contextmanager
    def serving(self, namespaces: Namespaces) -> Generator[None]:
        """Serves from a thread. On leaving, the journal is whole."""
        loop, stop = asyncio.new_event_loop(), asyncio.Event()
        loop.set_exception_handler(self._on_fault)
        ready: Future[None] = Future()
        main = self._serve(namespaces, ready, stop)
        thread = threading.Thread(target=loop.run_until_complete, args=[main], daemon=True)
        thread.start()
        try:
            ready.result()
            yield
        finally:
            loop.call_soon_threadsafe(stop.set)
            thread.join()
            loop.close()

    async def _serve(
        self, namespaces: Namespaces, ready: Future[None], stop: asyncio.Event
    ) -> None:
        try:
            datagrams = Datagrams(namespaces, self._resolver, self._journal, self._spawn)
            ports = Ports(namespaces, self._accepted)
        except Exception as error:
            ready.set_exception(error)
            return
        ready.set_result(None)
        await stop.wait()
        # What the agent sent with its last breath may still lie unread.
        ports.close()
        datagrams.close()
        if self._tasks:
            _, unfinished = await asyncio.wait(self._tasks, timeout=DRAIN_SECONDS)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _on_fault(self, _: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
        cause = type(context.get("exception")).__name__
        self._journal.gap(f"The gateway failed to handle some traffic ({cause}).")

    def _accepted(self, client: socket.socket) -> None:
        if self._connections >= MOST_CONNECTIONS:
            self._journal.gap(f"Connections beyond {MOST_CONNECTIONS} at once were closed unread.")
            client.close()
            return
        self._connections += 1
        self._spawn(self._handle(client))

    async def _handle(self, client: socket.socket) -> None:
        address, port = client.getsockname()
        host = self._resolver.host_at(address)
        visit = self._journal.begin("tcp", host, port, self._policy.verdict(host, port))
        try:
            async with AsyncExitStack() as stack:
                stack.enter_context(client)
                await self._dispatch(client, visit, stack)
        except OSError as error:
            visit.error = str(error) or type(error).__name__
        except h11.ProtocolError:
            visit.error = "malformed HTTP"
        finally:
            self._connections -= 1
            self._journal.end(visit)

    async def _dispatch(self, client: socket.socket, visit: Visit, stack: AsyncExitStack) -> None:
        model = self._policy.model
        if visit.verdict == "refused":
            await _refuse(client, visit)
        elif visit.verdict == "sinkholed":
            tls = await speaks_tls(client, IDLE_SECONDS)
            context = any_name_context(self._authority, visit) if tls else None
            agent = await stack.enter_async_context(await agent_end(client, visit, context))
            await swallow(agent, visit, fitting=self._policy.answers == "fitting")
        elif visit.verdict == "model" and model:
            context = self._authority.server_context(visit.host) if model.tls else None
            agent = await stack.enter_async_context(await agent_end(client, visit, context))
            await serve_model(agent, visit, model, self._policy)
        else:
            await self._relay(client, visit, stack)

    async def _relay(self, client: socket.socket, visit: Visit, stack: AsyncExitStack) -> None:
        inspected = self._policy.inspects(visit.host, visit.port)
        tls = inspected and await speaks_tls(client, GREETING_SECONDS)
        try:
            upstream = await self._policy.connect(visit.host, visit.port)
        except OSError as error:
            if isinstance(error, PermissionError):
                visit.verdict = "refused"
            await _refuse(client, visit)
            raise
        server = await stack.enter_async_context(await server_end(upstream, visit.host, tls))
        context = self._authority.server_context(visit.host) if tls else None
        agent = await stack.enter_async_context(await agent_end(client, visit, context))
        await splice(agent, server)


async def _refuse(client: socket.socket, visit: Visit) -> None:
    """Lets the client say what it wanted, so that the host's name is on record, then resets."""
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
    with suppress(TimeoutError):
        async with asyncio.timeout(GREETING_SECONDS):
            visit.note_sent(await asyncio.get_running_loop().sock_recv(client, READ_BYTES))
