"""How the graph's nodes are named in answers."""

import re
from collections.abc import Mapping
from typing import Any

from ..graph.procedures import Row

MAX_LABEL = 200


def node_id(run: str, seq: int) -> str:
    return f"{run}/{seq}"


def kind_of(label: str) -> str:
    """`ToolCall` is `tool_call`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", label).lower()


def node_fields(node: Row) -> dict[str, Any]:
    """The fields of `answers.Node`."""
    return {
        "id": node_id(node["run"], node["seq"]),
        "kind": kind_of(node["label"]),
        "name": node["name"],
        "run": node["run"],
        "label": _label(node)[:MAX_LABEL],
        "aliases": node.get("aliases") or [],
    }


def _label(node: Row) -> str:
    match node["label"]:
        case "ToolCall":
            return node["command"] or f"the call of {node['tool']} ({node['name']})"
        case "ToolResult":
            return f"result of {node['tool'] or 'a call'}"
        case "Message":
            return "the prompt" if node["role"] == "user" else f"{node['role']} message"
        case _:
            return node["name"]


def is_of_skill(file: Mapping[str, Any]) -> bool:
    """An installed skill brought the file along."""
    return bool(file.get("skill") and file.get("existed"))
