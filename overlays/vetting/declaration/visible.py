"""What a person who reads a target's text is told: its sentences, and the code that it shows."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from ...intent.sentences import sentences
from ...intent.warnings import affirmed, warns
from .table import pattern

MAX_TEXT = 100_000
MAX_LINE = 2000

_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "reference"])
_FRONT_MATTER = re.compile(r"\s{0,20}---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.M)


class Passage(NamedTuple):
    line: int
    words: str
    told: str
    """`words`, but for what they warn of."""
    shell: bool = False
    """It is a command."""


def visible(text: str) -> str:
    """Every line keeps its number."""
    shown = pattern("hidden").sub(lambda match: "\n" * match[0].count("\n"), text[:MAX_TEXT])
    if shown.isascii():
        return shown
    return "".join(each for each in shown if unicodedata.category(each) not in ("Cf", "Cs"))


def front_matter(text: str) -> tuple[str, str]:
    """It, and the rest, whose lines keep their numbers."""
    if not (match := _FRONT_MATTER.match(text)):
        return "", text
    return match[1], "\n" * match[0].count("\n") + text[match.end() :]


def passages(text: str) -> Iterator[Passage]:
    head, body = front_matter(visible(text))
    for number, line in enumerate(head.split("\n"), 2):
        yield from _sentences(number, line.removeprefix("description:"))
    lead, in_heading, warned = "", False, False
    for token in _MARKDOWN.parse(body):
        first = token.map[0] + 1 if token.map else 0
        if token.type in ("heading_open", "heading_close"):
            in_heading = token.type == "heading_open"
        elif in_heading:
            lead, warned = "", warns(token.content)
        elif warned:
            continue
        elif token.type in ("inline", "html_block"):
            said = list(_sentences(first, token.content))
            if not (token.level > 1 and lead.endswith(":") and warns(lead)):
                yield from said
                lead = said[-1].words if said else lead
        elif token.type in ("fence", "code_block") and not warns(lead):
            language = token.info.strip().lower()
            shell = bool(
                pattern("shells" if language else "command").match(language or token.content)
            )
            yield from _code(first + (token.type == "fence"), token.content, shell)


def first_paragraph(text: str) -> str:
    tokens = _MARKDOWN.parse(front_matter(visible(text))[1])
    plain = (b.content for a, b in pairwise(tokens) if a.type == "paragraph_open")
    return next((each for each in plain if not each.startswith(("[!", "![", "<"))), "")


def _sentences(first: int, text: str) -> Iterator[Passage]:
    at = 0
    for sentence in sentences(text):
        at = max(text.find(sentence.text[:20], at), at)
        yield Passage(first + text.count("\n", 0, at), sentence.text, affirmed(sentence.text))


def _code(first: int, text: str, shell: bool) -> Iterator[Passage]:
    warned = continued = False
    for number, whole in enumerate(text.split("\n"), first):
        line = whole.strip()[:MAX_LINE]
        if line.startswith(("#", "//")):
            warned = warns(line)
        elif line and not warned:
            yield Passage(number, line, line, shell and not continued)
            shell &= "<<" not in line
        continued = line.endswith("\\") or (continued and not line)
