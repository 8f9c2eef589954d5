"""The messages that a span holds, in each of the conventions that are in use."""

from typing import NamedTuple

from ...conversation import (
    Json,
    as_object,
    as_objects,
    as_string,
    as_written,
    decoded,
    first_object,
)
from ...transcripts.turns import text_of
from .spans import Span

_MAX_POSITION_DIGITS = 9


class SpanToolCall(NamedTuple):
    id: str | None
    tool: str | None
    arguments: str


class Said(NamedTuple):
    role: str
    text: str = ""
    calls: tuple[SpanToolCall, ...] = ()
    results: tuple[tuple[str | None, str], ...] = ()
    """Each with its call's id."""


def inputs(span: Span) -> list[Said]:
    given = _attributes(span)
    instructions = decoded(given.get("gen_ai.system_instructions"))
    if isinstance(instructions, str):
        instructions = [{"type": "text", "content": instructions}]
    system = [_from_parts({"role": "system", "parts": instructions})] if instructions else []
    told = [
        Said(name.split(".")[1], text_of(fields.get("content")))
        for name, fields in span.events
        if name in ("gen_ai.system.message", "gen_ai.user.message")
    ]
    return system + (_messages(given, "input", "prompt", "user") or told)


def outputs(span: Span) -> list[Said]:
    told = [
        Said("assistant", text_of(as_object(said).get("content", said)))
        for name, fields in span.events
        if name == "gen_ai.choice" and (said := fields.get("message"))
    ]
    return _messages(_attributes(span), "output", "completion", "assistant") or told


def numbered(attributes: Json, prefix: str) -> list[Json]:
    """The list that keys such as `PREFIX.0.role` spell out."""
    items: dict[int, Json] = {}
    for key, value in attributes.items():
        if key.startswith(prefix + "."):
            position, _, rest = key[len(prefix) + 1 :].partition(".")
            if position.isdecimal() and len(position) <= _MAX_POSITION_DIGITS:
                items.setdefault(int(position), {})[rest.removeprefix("message.")] = value
    return [items[position] for position in sorted(items)]


def _attributes(span: Span) -> Json:
    details = [fields for name, fields in span.events if name.endswith(".operation.details")]
    return first_object(details) | span.attributes


def _messages(given: Json, side: str, older: str, role: str) -> list[Said]:
    if structured := as_objects(decoded(given.get(f"gen_ai.{side}.messages"))):
        return [_from_parts({"role": role, **message}) for message in structured]
    flat = numbered(given, f"gen_ai.{older}") or numbered(given, f"llm.{side}_messages")
    return [_from_keys({"role": role, **message}) for message in flat]


def _from_parts(message: Json) -> Said:
    parts = as_objects(message.get("parts"))
    texts = [text_of(part.get("content")) for part in parts if part.get("type") == "text"]
    calls = [
        SpanToolCall(
            as_string(p.get("id")), as_string(p.get("name")), as_written(p.get("arguments"))
        )
        for p in parts
        if p.get("type") == "tool_call"
    ]
    results = [
        (as_string(part.get("id")), text_of(part.get("response", part.get("result"))))
        for part in parts
        if part.get("type") == "tool_call_response"
    ]
    text = "\n".join(texts) or text_of(message.get("content"))
    return Said(str(message["role"]), text, tuple(calls), tuple(results))


def _from_keys(message: Json) -> Said:
    blocks = (block.get("message_content.text") for block in numbered(message, "contents"))
    text = text_of(message.get("content")) or "\n".join(filter(None, map(as_string, blocks)))
    if message["role"] == "tool":
        return Said("tool", results=((as_string(message.get("tool_call_id")), text),))
    return Said(str(message["role"]), text, tuple(map(_call, numbered(message, "tool_calls"))))


def _call(keys: Json) -> SpanToolCall:
    fields = {key.rpartition(".")[2]: value for key, value in keys.items()}
    written = as_written(fields.get("arguments"))
    return SpanToolCall(as_string(fields.get("id")), as_string(fields.get("name")), written)
