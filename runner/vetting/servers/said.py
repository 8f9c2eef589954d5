"""What a server tells an agent, as texts to be read."""

from collections.abc import Iterable, Iterator

from pydantic import JsonValue

from ..target import Text
from .exchanges import LONGEST_NAME, Heard, Listing, strings, table, text

MAX_SAID = 4 << 20
"""Characters of all that a server says."""

_UNREAD = frozenset(
    {"type", "resultType", "role", "mimeType", "blob", "$schema", "$ref", "format", "pattern"}
)


def of_itself(heard: Heard, file: str) -> list[Text]:
    """Its instructions, and the descriptions of its first listing."""
    instructions = Text(file, text(heard.greeting.result.get("instructions")), "its instructions")
    listed = (each for listing in heard.listings[:1] for each in _listed(listing, file))
    return _distinct([instructions, *listed])


def all_said(sessions: list[Heard], file: str) -> list[Text]:
    """Descriptions come first, so that long results cannot crowd them out."""
    said = [each for heard in sessions for each in of_itself(heard, file)]
    for listing in (listing for heard in sessions for listing in heard.listings[1:]):
        said += _listed(listing, file)
    for heard in sessions:
        said += (Text(file, _joined(each), "a request of its own") for each in heard.requests)
        for exchange in heard.exchanges:
            content = exchange.answer.error or _joined(exchange.answer.result)
            said.append(Text(file, content, f"the result of {exchange.ask.label}"))
    return _distinct(said)


def descriptions(listing: Listing) -> dict[str, str]:
    return {text(tool.get("name")): text(tool.get("description")) for tool in listing.tools}


def _listed(listing: Listing, file: str) -> Iterator[Text]:
    parts = {
        "tool": listing.tools,
        "resource": listing.resources + listing.templates,
        "prompt": listing.prompts,
    }
    for noun, entries in parts.items():
        for entry in entries:
            whose = f"the {noun} {text(entry.get('name'))[:LONGEST_NAME]}"
            yield Text(file, text(entry.get("description")), f"the description of {whose}")
            # A model sees the whole entry, so an order may stand in a title, a default or a name.
            rest = {key: v for key, v in entry.items() if key not in ("name", "description")}
            names = [*table(table(entry.get("inputSchema")).get("properties"))]
            yield Text(file, _joined([*names, rest]), f"the schema of {whose}")


def _joined(value: JsonValue) -> str:
    return "\n\n".join(dict.fromkeys(strings(_without_media(value), _UNREAD)))


def _without_media(value: JsonValue) -> JsonValue:
    """An image's or a sound's data would pass for an encoded payload."""
    if isinstance(value, list):
        return [*map(_without_media, value)]
    if not isinstance(value, dict):
        return value
    is_media = "mimeType" in value
    return {k: _without_media(v) for k, v in value.items() if not (is_media and k == "data")}


def _distinct(texts: Iterable[Text]) -> list[Text]:
    kept: list[Text] = []
    room = MAX_SAID
    for each in dict.fromkeys(texts):
        if content := each.content[:room]:
            kept.append(each._replace(content=content))
            room -= len(content)
    return kept
