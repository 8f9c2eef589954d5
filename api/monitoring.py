"""The health check and the Prometheus metrics."""

import time

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.errors import SpoorError
from ..graph.procedures import call
from ..queries.browsing.runs import facets
from ..store.store import Store


class Monitoring:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "spoor_graphql_requests", "GraphQL requests over HTTP.", ["status"], registry=registry
        )
        self._seconds = Histogram(
            "spoor_graphql_request_seconds", "Time taken to answer them.", registry=registry
        )
        self._up = Gauge("spoor_database_up", "1 if Neo4j answers.", registry=registry)
        self._runs = Gauge("spoor_runs", "Runs in the store.", ["verdict"], registry=registry)

    def health(self, _: Request) -> Response:
        """Needs no token, and so gives no detail."""
        try:
            self._store.read(lambda tx: call(tx, "store/format"))
        except SpoorError:
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    def metrics(self, _: Request) -> Response:
        try:
            verdicts = facets(self._store).verdict
        except SpoorError:
            verdicts = None
        self._up.set(verdicts is not None)
        self._runs.clear()
        for verdict, count in (verdicts or {}).items():
            self._runs.labels(verdict).set(count)
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def counting(self, app: ASGIApp) -> ASGIApp:
        async def counted(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_counted(message: Message) -> None:
                if message["type"] == "http.response.start":
                    self._requests.labels(message["status"]).inc()
                    self._seconds.observe(time.perf_counter() - began)
                await send(message)

            began = time.perf_counter()
            await app(scope, receive, send_counted)

        return counted
