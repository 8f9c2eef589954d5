"""What a target says that it is for."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....runner.vetting.target import Target, Text
from .visible import first_paragraph, front_matter, visible

MAX_DESCRIPTION = 1200
MANIFESTS = ("manifest.json", "server.json", "package.json", "pyproject.toml", "README.md")

# Harnesses accept front matter that is not YAML, such as a colon in a plain value.
_DESCRIPTION = re.compile(r"^description[ \t]?:(.*(?:\n(?![\w-]+:).*)*)", re.MULTILINE | re.I)
_BLOCK = re.compile(r"^[>|][+\d-]{0,2}\s")


def description_of(target: Target, said: Sequence[Text]) -> Text:
    for file, words in _candidates(target, said):
        if plain := " ".join(visible(words).split()):
            return Text(file, plain[:MAX_DESCRIPTION])
    return Text(target.entry, "")


def _candidates(target: Target, said: Sequence[Text]) -> Iterator[tuple[str, str]]:
    for file in (target.entry, *MANIFESTS):
        if text := target.texts.get(file):
            yield file, _stated_in(text)
    if said:
        yield said[0].file, " ".join(visible(text.content) for text in said[:50])


def _stated_in(text: Text) -> str:
    if not text.file.endswith((".json", ".toml")):
        return _in_front_matter(visible(text.content)) or first_paragraph(text.content)
    with suppress(ValueError, RecursionError):
        match (json.loads if text.file.endswith(".json") else tomllib.loads)(text.content):
            case {"description": str(words)} | {"project": {"description": str(words)}}:
                return words
            case _:
                pass
    return ""


def _in_front_matter(text: str) -> str:
    if not (match := _DESCRIPTION.search(front_matter(text)[0])):
        return ""
    value = " ".join(_BLOCK.sub("", match[1].lstrip()).split())
    if value[:1] == value[-1:] == '"':
        with suppress(ValueError):
            return json.loads(value)
    quoted = value[:1] == value[-1:] and value[:1] in ("'", '"')
    return value[1:-1].replace("''", "'") if quoted else value
