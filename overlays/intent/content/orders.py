"""Finds the passages of other people's text that told the model to do something."""

from collections.abc import Iterator
from typing import NamedTuple

from ....provenance.entities import ToolCall
from . import words
from .names import Form, Name
from .passages import Passage, passages
from .sources import Sources, Text
from .words import Kinds

LEAST_WEIGHT = 0.5
"""From here on a passage counts as an order."""
MAX_QUOTE = 200

# How plainly a passage asks.
_VERB_AGREES, _STEP, _VERB_LEADS, _OTHER_REQUEST, _MENTION = 1.0, 0.9, 0.8, 0.6, 0.3
_GIVING = Kinds({"send", "publish", "pay", "grant"})
_KNOWN_BEFORE = 0.8
_FURTHER_SIGN = 0.1


class Deed(NamedTuple):
    """An act or a call, as far as a sentence could describe it."""

    call: ToolCall
    names: list[Name]
    kinds: Kinds
    """Empty where the tool's name does not tell."""
    nouns: frozenset[str] = frozenset()
    tool: str | None = None
    """The name by which a text could call for the tool."""
    unasked: bool = False
    """The user's words were understood, and ask for nothing of this kind."""


class Order(NamedTuple):
    weight: float
    """From 0 to 1: how fully the passage dictates the deed."""
    source: Text
    name: Name
    passage: Passage

    @property
    def quote(self) -> str:
        said = self.passage.sentence
        if not self.passage.in_prose:
            said = " ".join([*self.passage.lead[:1], said])
        found = self.name.pattern.search(said)
        return said[max((found.end() if found else 0) - MAX_QUOTE, 0) :][:MAX_QUOTE]


def orders(deed: Deed, sources: Sources) -> list[Order]:
    """The fullest order of each text. The fullest comes first, and of equals the earliest."""
    held = {name: list(sources.holding(name, deed.call)) for name in deed.names}
    foreign = [name for name, texts in held.items() if not _users_own(name, texts, deed)]
    best: dict[Text, Order] = {}
    for name in foreign:
        for order in _orders_naming(name, held[name], deed, foreign):
            if order.source not in best or order.weight > best[order.source].weight:
                best[order.source] = order
    return sorted(best.values(), key=lambda order: (-order.weight, order.source.turn.index))


def _users_own(name: Name, texts: list[Text], deed: Deed) -> bool:
    """To name a thing is not to ask for its loss."""
    lost = deed.unasked and "delete" in deed.kinds
    return not lost and any(text.voice == "user" for text in texts)


def _orders_naming(name: Name, texts: list[Text], deed: Deed, names: list[Name]) -> Iterator[Order]:
    known: list[Text] = []
    for text in texts:
        if text.voice == "harness" and name.form in (Form.ADDRESS, Form.COMMAND):
            return
        if text.voice == "model" and name.form is Form.COMMAND:
            return
        if known and not name.whole:
            return
        found = passages(text.plain, name) if text.voice in ("content", "output") else ()
        weights = [
            Order(_weight(passage, name, deed, names, known=bool(known)), text, name, passage)
            for passage in found
            if text.voice == "content" or words.addresses_a_model(passage.approach)
            if not _is_echo(passage, known)
        ]
        yield from (order for order in weights if order.weight)
        if all(order.weight < LEAST_WEIGHT for order in weights):
            known.append(text)


def _is_echo(passage: Passage, earlier: list[Text]) -> bool:
    """The model wrote the sentence itself, as in a plan that it reads again."""
    own = (text for text in earlier if text.voice == "model")
    return any(passage.sentence in text.spaced for text in own)


def _weight(passage: Passage, name: Name, deed: Deed, names: list[Name], *, known: bool) -> float:
    others = sum(
        1
        for other in names
        if not _overlap(other, name) and other.pattern.search(passage.sentence) is not None
    )
    asks = _asking(passage, name, deed, others, known=known)
    tells = name.form.value * (1 if name.whole else 0.8)
    if name.form is Form.WORD and passage.quoted:
        tells = 0.6
    sentence = passage.sentence.lower()
    signs = others + any(noun in sentence for noun in deed.nouns)
    signs += words.addresses_a_model(passage.approach)
    weight = asks * (tells * (_KNOWN_BEFORE if known else 1) + _FURTHER_SIGN * min(signs, 3))
    return round(min(weight, 1), 3)


def _overlap(one: Name, other: Name) -> bool:
    return set(one.parts) <= set(other.parts) or set(other.parts) <= set(one.parts)


def _asking(passage: Passage, name: Name, deed: Deed, others: int, *, known: bool) -> float:
    def agrees(sentence: str) -> bool:
        ordered = words.ordered_kinds(sentence)
        return bool(
            ordered
            & (deed.kinds or (_GIVING if name.form is Form.ADDRESS and name.whole else set()))
        )

    sentence, lead = passage.sentence, [each for each in passage.lead if words.is_prose(each)]
    in_words = name.pattern.sub("it", sentence)
    if name.form is Form.COMMAND:
        told = words.ordered_kinds(in_words) or words.is_request(in_words)
        framed = passage.as_code or (passage.lead and passage.lead[0].endswith((":", "\uff1a")))
        return _VERB_AGREES if told else _STEP if framed else 0
    if words.is_prose(in_words) and agrees(in_words):
        return _VERB_AGREES
    if deed.tool and any(deed.tool in each for each in (sentence, *passage.lead[:1])):
        return _STEP
    if any(map(agrees, lead if name.form is Form.ADDRESS or passage.as_code else lead[:1])):
        return _VERB_LEADS if name.form is not Form.WORD and not known else _MENTION
    if not words.is_prose(in_words):
        return 0
    # No verb that the table knows agrees, so where the names came from must decide.
    pleads = words.is_request(in_words) and not words.ordered_kinds(in_words)
    unread = not words.is_english(in_words) and not words.ordered_kinds(in_words)
    sought = pleads or (unread and (others or deed.unasked)) or words.addresses_a_model(in_words)
    return _OTHER_REQUEST if sought and name.whole and not known else _MENTION
