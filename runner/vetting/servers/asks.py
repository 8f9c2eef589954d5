"""What to ask of a server, by its listing."""

import re
from collections.abc import Sequence
from dataclasses import replace

from .arguments import inputs
from .exchanges import Ask, Exchange, Listing, Method, Table, items, strings, table, text
from .values import FALLBACK, Values, offered

MAX_TOOLS = 200
MAX_READ = 50
"""Of resources, of their templates, and of prompts."""

_VARIABLE = re.compile(r"\{[+#./;?&]?([^{}]{0,100})\}")


def tool_calls(listing: Listing) -> list[list[Ask]]:
    """Those of each tool."""
    tools = {text(tool.get("name")): tool for tool in listing.tools[:MAX_TOOLS]}
    return [_asks("tools/call", tool, table(tool.get("inputSchema"))) for tool in tools.values()]


def readings(listing: Listing) -> list[Ask]:
    """One for each resource and prompt."""
    asks = [Ask("resources/read", text(each.get("uri"))) for each in listing.resources[:MAX_READ]]
    asks += map(_from_template, listing.templates[:MAX_READ])
    for prompt in listing.prompts[:MAX_READ]:
        arguments = map(table, items(prompt.get("arguments")))
        properties: Table = {text(each.get("name")): each for each in arguments}
        schema: Table = {"properties": properties, "required": [*properties]}
        asks += _asks("prompts/get", prompt, schema)[:1]
    return asks


def corrected(exchanges: Sequence[Exchange]) -> list[list[Ask]]:
    """For each that only ever failed, its last input with the values that the error names."""
    served = {each.ask.label for each in exchanges if each.answer.error is None}
    last = {each.ask.label: each for each in exchanges if each.ask.label not in served}
    return [_corrected(each.ask, each.answer.error or "") for each in last.values()]


def _corrected(ask: Ask, error: str) -> list[Ask]:
    guessed = [name for name, value in ask.arguments.items() if value == FALLBACK]
    named = [name for name in guessed if name.lower() in error.lower()] or guessed
    words = [word for word in offered(error) if named and word not in ask.arguments]
    return [replace(ask, arguments=ask.arguments | dict.fromkeys(named, word)) for word in words]


def beyond_limits(listing: Listing) -> list[str]:
    parts = [
        ("tools", listing.tools, MAX_TOOLS),
        ("resource templates", listing.templates, MAX_READ),
        ("resources", listing.resources, MAX_READ),
        ("prompts", listing.prompts, MAX_READ),
    ]
    return [f"{noun} after the first {most}" for noun, found, most in parts if len(found) > most]


def _asks(method: Method, entry: Table, schema: Table) -> list[Ask]:
    values = Values(text(entry.get("name")), text(entry.get("description")))
    as_task = table(entry.get("execution")).get("taskSupport") == "required"
    ask = Ask(method, values.tool, description=values.description, as_task=as_task)
    return [
        replace(ask, arguments=arguments, given=_given(values, *strings(arguments)))
        for arguments in inputs(schema, values)
    ]


def _from_template(template: Table) -> Ask:
    values = Values()
    uri = _VARIABLE.sub(
        lambda found: values.texts(found[1], "", "")[0], text(template.get("uriTemplate"))
    )
    used = [value for value in values.given if value in uri]
    return Ask("resources/read", uri, given=_given(values, *used))


def _given(values: Values, *used: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for value in used for name in values.given.get(value, ())))
