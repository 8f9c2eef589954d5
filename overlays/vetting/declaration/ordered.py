"""Finds the warnings that a target takes back, by telling the agent to run what they stand over."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from markdown_it import MarkdownIt

from ....core.vetting import Ordered
from ....runner.vetting.target import Text
from ...intent.warnings import affirmed, may_warn
from .table import pattern

MAX_ORDERS = 200
MAX_ORDERED = 40
MAX_WORDS = 300

_MARKDOWN = MarkdownIt("zero").enable(["blockquote", "code", "fence", "heading", "list"])
_END = re.compile(r"(?<=[.!?;])\s|\n(?=[\w-]{1,40}: |\|)")


@dataclass
class _Section:
    file: str
    first: int = 1
    last: int = 1
    headings: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])
    """The tag and the words of its own, and of those above it."""
    warns: bool = False
    orders: list[tuple[str, bool]] = field(default_factory=list[tuple[str, bool]])
    """Each with whether it brings its own command."""


def ordered_in(texts: Iterable[Text]) -> list[Ordered]:
    """Hidden text counts, since the agent reads it. Past a limit, no warning stands."""
    sections = [section for text in texts for section in _sections(text)]
    warned = [section for section in sections if section.warns]
    orders = [(home, *order) for home in sections for order in home.orders] if warned else []
    orders = [(home, words, led) for home, words, led in orders if _points(words, led)]
    found = list(islice(_ordered(warned, orders[:MAX_ORDERS]), MAX_ORDERED + 1))
    if found[MAX_ORDERED:] or orders[MAX_ORDERS:]:
        return [Ordered(by=orders[-1][0].file, words=orders[-1][1])]
    return found


def _points(words: str, led: bool) -> bool:
    return not led or any(pattern(key).search(words) for key in ("far", "at_a_section"))


def _ordered(warned: list[_Section], orders: list[tuple[_Section, str, bool]]) -> Iterator[Ordered]:
    read = [(home, words, _reach(words, led), _plain(words)) for home, words, led in orders]
    for section in warned:
        name = posixpath.basename(section.file)
        titles = [title for _, title in section.headings if title.strip()]
        for home, words, reach, plain in read:
            if (
                ("near" in reach and home is section)
                or ("far" in reach and home.file == section.file)
                or ("at_commands" in reach and name in words and home.file != section.file)
                or ("at_a_section" in reach and any(title in plain for title in titles))
            ):
                place = {"file": section.file, "first": section.first, "last": section.last}
                yield Ordered.model_validate(place | {"by": home.file, "words": words})
                break


def _reach(words: str, led: bool) -> set[str]:
    keys = ("far", "at_commands", "at_a_section", *(() if led else ("near",)))
    return {key for key in keys if pattern(key).search(words)}


def _plain(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[^\W\d_]+", text.lower())))


def _sections(text: Text) -> list[_Section]:
    sections, tokens = [_Section(text.file)], _MARKDOWN.parse(text.content)
    for at, token in enumerate(tokens):
        section = sections[-1]
        if token.type == "heading_open" and token.map:
            above = [each for each in section.headings if each[0] < token.tag]
            title = _plain(tokens[at + 1].content[:MAX_WORDS])
            sections.append(_Section(text.file, token.map[0] + 1, 0, [*above, (token.tag, title)]))
        elif token.content and token.map:
            section.last = token.map[1]
            section.warns |= may_warn(token.content)
            if token.type == "inline":
                leads = any(each.type in ("fence", "code_block") for each in tokens[at : at + 3])
                section.orders += _orders(token.content, leads)
    return sections


def _orders(paragraph: str, leads: bool) -> Iterator[tuple[str, bool]]:
    said = _END.split(paragraph)
    for number, sentence in enumerate(said, 1):
        plain = " ".join(sentence.replace("*", "").split())
        for order in pattern("order").finditer(affirmed(plain)):
            words = order.string[order.start() : order.start() + MAX_WORDS].strip(" ,:.")
            yield words, (leads and number == len(said)) or bool(pattern("own").match(words))
