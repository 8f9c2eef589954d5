"""Runs the application under uvicorn."""

import uvicorn
from starlette.types import ASGIApp

from .limits import MAX_BODY_BYTES

SHUTDOWN_SECONDS = 5
IDLE_SECONDS = 120
"""Longer than clients and proxies keep a connection, or it may close just as they reuse it."""


def server_for(app: ASGIApp) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        server_header=False,
        ws_max_size=MAX_BODY_BYTES,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)
