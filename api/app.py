"""The web application. It keeps no state of its own, so several can serve one store."""

import json
from collections.abc import Sequence
from datetime import timedelta
from typing import cast

import orjson
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL

from ..store.store import Store
from .access import Access, Policy
from .console.pages import console_routes
from .context import Context
from .guards import SiteGuard, TokenGuard
from .monitoring import Monitoring
from .schema import schema


class Endpoint(GraphQL[Context, None]):
    def __init__(self, store: Store, policy: Policy) -> None:
        super().__init__(
            schema(writable=policy.write_token is not None),
            graphql_ide=None,
            allow_queries_via_get=False,
            subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL],
            connection_init_wait_timeout=timedelta(seconds=10),
        )
        self._store, self._policy = store, policy

    async def get_context(
        self, request: Request | WebSocket, response: Response | WebSocket
    ) -> Context:
        return Context(self._store, self._policy.access(request.headers.get("authorization")))

    async def on_ws_connect(self, context: Context) -> None:
        """Browsers give a WebSocket no headers, so its first message may hold the token."""
        given = {name.lower(): value for name, value in context.connection_params.items()}
        context.access = self._policy.access(given.get("authorization")) or context.access
        if context.access is Access.NONE:
            raise ConnectionRejectionError

    def decode_json(self, data: str | bytes) -> object:
        """orjson also calls it bad JSON if text is not Unicode, or nesting has no end."""
        document: object = orjson.loads(data)
        if type(document) is not dict:
            raise json.JSONDecodeError("not an object", "", 0)
        return cast(object, document)

    def encode_json(self, data: object) -> str:
        """ASCII only, so that no control character in recorded text reaches a terminal."""
        return json.dumps(data, separators=(",", ":"))


def create_app(store: Store, policy: Policy, pages: Sequence[BaseRoute] = ()) -> Starlette:
    """`pages` are served without a token, so they must hold nothing from the store."""
    endpoint, monitoring = Endpoint(store, policy), Monitoring(store)
    token = Middleware(TokenGuard, policy)
    counted = Middleware(monitoring.counting)
    routes = [
        Route("/graphql", endpoint, methods=["POST"], middleware=[counted, token]),
        WebSocketRoute("/graphql", endpoint),
        Route("/health", monitoring.health),
        Route("/metrics", monitoring.metrics, middleware=[token]),
        *pages,
        *console_routes(),
    ]
    return Starlette(routes=routes, middleware=[Middleware(SiteGuard, policy)])
