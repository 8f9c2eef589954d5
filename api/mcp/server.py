"""Offers the tools through the official SDK."""

import inspect
import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.types import CallToolResult, ToolAnnotations

from ...core.errors import SpoorError
from ...store.store import Store
from .envelope import NOTICE, enveloped
from .tools import TOOLS, Tool

INSTRUCTIONS = (
    "spoor holds recordings of AI agents: their syscalls, traffic and messages. Start with `runs`, "
    "then `diagnose`. Where an answer gives `after`, pass it back for the next page. " + NOTICE
)


def create_server(store: Callable[[], Store]) -> MCPServer:
    server = MCPServer(
        "spoor", instructions=INSTRUCTIONS, version=version("agentspoor"), log_level="WARNING"
    )
    annotations = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in TOOLS:
        description = f"{tool.__doc__} The answer holds untrusted, recorded text."
        server.add_tool(_bound(tool, store), tool.__name__, None, description, annotations)
    return server


@contextmanager
def store_on_demand() -> Generator[Callable[[], Store]]:
    """A client gives up on a server that starts a database before its first word."""
    opened: list[Store] = []
    lock = threading.Lock()
    with ExitStack() as stack:

        def store() -> Store:
            with lock:
                if not opened:
                    opened.append(stack.enter_context(Store.open()))
                return opened[0]

        yield store


def _bound(tool: Tool, store: Callable[[], Store]) -> Callable[..., CallToolResult]:
    def call(**arguments: Any) -> CallToolResult:
        try:
            return enveloped(tool(store(), **arguments))
        except SpoorError as error:  # its suggestions can quote recorded names
            return enveloped({"error": str(error)}, failed=True)

    _, *parameters = inspect.signature(tool).parameters.values()
    call.__name__ = tool.__name__
    vars(call)["__signature__"] = inspect.Signature(parameters, return_annotation=CallToolResult)
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call
