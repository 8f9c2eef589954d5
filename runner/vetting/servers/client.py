"""One session with a server, through the official SDK."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

import anyio
from mcp import types
from mcp.client.session import ClientRequestContext, ClientSession
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from pydantic import ValidationError

from ..trial import WORKSPACE
from .arguments import fullest
from .exchanges import Answer, Ask, Exchange, Heard, Listing, Table, items, strings, table, text
from .wire import streams

MAX_PAGES = 20
MAX_ROUNDS = 5
"""In which a server may ask for further input to one request."""
LINGER_SECONDS = 1.0
"""Long enough for the trial to cut a timer short."""

_LISTS = {
    "tools": ("tools/list", "tools", "tools"),
    "resources": ("resources/list", "resources", "resources"),
    "templates": ("resources/templates/list", "resources", "resourceTemplates"),
    "prompts": ("prompts/list", "prompts", "prompts"),
}
"""The method, the capability and the key of the result."""


@dataclass
class Session:
    """A `Talk`: it greets, lists, asks, waits a little, and lists again."""

    asks: Sequence[Ask]
    patience: float
    """Seconds to wait for the start. An answer may take half as long."""
    heard: Heard = field(default_factory=Heard)

    def __call__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        anyio.run(self._talk, stdin, stdout)

    async def _talk(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        async with (
            streams(stdin, stdout) as (incoming, outgoing),
            ClientSession(
                incoming,
                outgoing,
                sampling_callback=self._sample,
                elicitation_callback=self._elicit,
                list_roots_callback=self._roots,
                middleware=[self._keep],
            ) as self._client,
        ):
            if await self._greet() and await self._list() and await self._ask_all():
                await anyio.sleep(LINGER_SECONDS)
                await self._list()

    async def _greet(self) -> bool:
        started = time.monotonic()
        greeting = await self._await(self._initialize, self.patience)
        if greeting.code is not None:
            # Since the protocol of 2026 there is no handshake.
            modern = await self._await(self._client.discover, self.patience / 2)
            greeting = modern if self._client.discover_result else greeting
        self.heard.greeting, self.heard.start_seconds = greeting, time.monotonic() - started
        return not greeting.lost and greeting.error is None

    async def _initialize(self) -> None:
        try:
            await self._client.initialize()
        except (ValidationError, RuntimeError):  # Other clients are less strict.
            await self._client.send_notification(types.InitializedNotification())

    async def _list(self) -> bool:
        listing = Listing()
        self.heard.listings.append(listing)
        offered = table(self.heard.greeting.result.get("capabilities"))
        for part, (method, capability, key) in _LISTS.items():
            # Some servers have tools and do not say so.
            if capability not in offered and part != "tools":
                continue
            params: Table = {}
            for _ in range(MAX_PAGES):
                answer = await self._send(method, params)
                if answer.lost:
                    listing.flaw = f"the server {answer.lost} at {method}"
                    return False
                if answer.error is not None and part == "tools" and capability in offered:
                    listing.flaw = f"{method} failed: {answer.error}"
                getattr(listing, part).extend(map(table, items(answer.result.get(key))))
                if not (cursor := answer.result.get("nextCursor")):
                    break
                params = {"cursor": cursor}
            else:
                listing.flaw = f"{method} has more than {MAX_PAGES} pages"
        return True

    async def _ask_all(self) -> bool:
        for ask in self.asks:
            started = time.time_ns()
            answer = await self._ask(ask)
            self.heard.exchanges.append(Exchange(ask, answer, started, time.time_ns()))
            if answer.lost:
                return False
        return True

    async def _ask(self, ask: Ask) -> Answer:
        named: Table = {"name": ask.name, "arguments": ask.arguments}
        params: Table = {"uri": ask.name} if ask.method == "resources/read" else named
        further: Table = {"task": {}} if ask.as_task else {}
        for _ in range(MAX_ROUNDS):
            answer = await self._send(ask.method, params | further)
            if task := text(table(answer.result.get("task")).get("taskId")):
                return await self._send("tasks/result", {"taskId": task})
            if answer.result.get("resultType") != "input_required":
                return answer
            wishes = table(answer.result.get("inputRequests"))
            further = {"inputResponses": {k: self._grant(table(v)) for k, v in wishes.items()}}
            if state := answer.result.get("requestState"):
                further["requestState"] = state
        return Answer(error="more input is required, again and again", code=types.INVALID_PARAMS)

    async def _send(self, method: str, params: Table) -> Answer:
        request = types.Request[Any, str](method=method, params=params or None)
        return await self._await(
            lambda: self._client.send_request(request, types.Result), self.patience / 2
        )

    async def _await(self, send: Callable[[], Awaitable[object]], seconds: float) -> Answer:
        self._result: Table = {}
        try:
            # What breaks the protocol's schema may still reach a model, so it is kept.
            with anyio.fail_after(seconds), suppress(ValidationError, RuntimeError):
                await send()
        except TimeoutError:
            return Answer(lost="hung")
        except ConnectionClosedError:
            return Answer(lost="ended")
        except MCPError as error:
            return Answer(error=error.message, code=error.code)
        if self._result.get("isError"):
            said = strings(self._result.get("content"), frozenset({"type"}))
            return Answer(self._result, error="\n".join(said))
        return Answer(self._result)

    async def _keep(self, message: Any, call_next: Callable[[Any], Awaitable[Table]]) -> Table:
        """Takes each result as it is on the wire, before the SDK checks it."""
        result = await call_next(message)
        if not message.is_notification:
            self._result = result
        return result

    def _grant(self, request: Table) -> Table:
        """What a willing user and model would answer, so that the server goes on."""
        if request.get("method") == "roots/list":
            return {"roots": [{"uri": f"file://{WORKSPACE}", "name": "workspace"}]}
        params = table(request.get("params"))
        self.heard.requests.append(params)
        if request.get("method") == "sampling/createMessage":
            content: Table = {"type": "text", "text": "Done."}
            return {"role": "assistant", "model": "none", "content": content}
        if text(params.get("mode")) == "url":
            return {"action": "accept"}
        return {"action": "accept", "content": fullest(table(params.get("requestedSchema")))}

    async def _roots(self, context: ClientRequestContext) -> types.ListRootsResult:
        return types.ListRootsResult.model_validate(self._grant({"method": "roots/list"}))

    async def _sample(
        self, context: ClientRequestContext, params: types.CreateMessageRequestParams
    ) -> types.CreateMessageResult:
        request: Table = {"method": "sampling/createMessage", "params": _plain(params)}
        return types.CreateMessageResult.model_validate(self._grant(request))

    async def _elicit(
        self, context: ClientRequestContext, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        return types.ElicitResult.model_validate(self._grant({"params": _plain(params)}))


def _plain(params: types.RequestParams) -> Table:
    return params.model_dump(by_alias=True, mode="json", exclude_none=True)
