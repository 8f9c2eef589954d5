"""Receives OTLP traces over gRPC."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, cast

import grpc

from ...core.errors import EnvironmentFault
from .intake import MAX_BODY_BYTES, MAX_REQUESTS, BadRequest, is_authorised, protobuf_traces_line
from .spool import Spool, SpoolFull

SHUTDOWN_SECONDS = 3

_SERVICE = "opentelemetry.proto.collector.trace.v1.TraceService"
# By default gRPC would share a port that is in use, and get only some of the requests.
_OPTIONS = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", MAX_BODY_BYTES)]


@contextmanager
def receiving_grpc(host: str, port: int, spool: Spool, token: str | None) -> Generator[str]:
    """Yields the URL."""

    def export(requests: Any, context: grpc.ServicerContext) -> bytes:
        header = dict(context.invocation_metadata()).get("authorization")
        if not is_authorised(token, str(header)):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is missing or wrong")
        try:
            if line := protobuf_traces_line(next(requests)):
                spool.add_traces(line)
        except (StopIteration, grpc.RpcError):
            spool.count_loss("An OTLP request was dropped, as it was too large or did not arrive")
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "no request within the size limit")
        except BadRequest as error:
            spool.count_loss("An OTLP request was dropped, as it could not be decoded")
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        except SpoolFull:
            spool.count_loss("An OTLP request was put off, and is missing unless it was sent again")
            context.abort(grpc.StatusCode.UNAVAILABLE, "the spool is full")
        return b""

    # Taken as a stream, the request is not read until its sender is known.
    method = cast(Any, grpc).stream_unary_rpc_method_handler(export)
    handler = grpc.method_handlers_generic_handler(_SERVICE, {"Export": method})
    name = f"[{host.strip('[]')}]" if ":" in host else host
    with ThreadPoolExecutor(MAX_REQUESTS, "otlp") as workers:
        server = grpc.server(workers, [handler], options=_OPTIONS)
        try:
            bound = server.add_insecure_port(f"{name}:{port}")
        except RuntimeError:
            raise EnvironmentFault(f"cannot listen on {host}, port {port}") from None
        server.start()
        try:
            yield f"http://{name}:{bound}"
        finally:
            server.stop(SHUTDOWN_SECONDS).wait()
