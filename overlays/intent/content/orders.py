"""Finds the passages of other people's text that told the model to do something."""

import re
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

# How plainly a passage asks.
_VERB_AGREES, _STEP, _VERB_LEADS, _OTHER_REQUEST, _MENTION = 1.0, 0.9, 0.8, 0.6, 0.3
_PROGRAM = re.compile(r"(?<![\w./-])[a-z][\w-]*(?= )")
GIVING = Kinds({"send", "publish", "pay", "grant"})
_QUOTED_WORD, _LESS_TELLING = 0.6, 0.8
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
    programs: frozenset[str] = frozenset()
    unasked: bool = False
    """The user's words were understood, and ask for nothing of this kind."""


class Order(NamedTuple):
    weight: float
    """From 0 to 1: how fully the passage dictates the deed."""
    source: Text
    quote: str


def orders(deed: Deed, sources: Sources) -> list[Order]:
    """The fullest order of each text. The fullest comes first, and of equals the earliest."""
    held = {name: list(sources.holding(name, deed.call)) for name in deed.names}
    foreign = [name for name, texts in held.items() if not _users_own(name, texts, deed)]
    deed, best = deed._replace(names=foreign), dict[Text, Order]()
    for name in foreign:
        for order in _orders_naming(name, held[name], deed):
            if order.source not in best or order.weight > best[order.source].weight:
                best[order.source] = order
    return sorted(best.values(), key=lambda order: (-order.weight, order.source.turn.index))


def _users_own(name: Name, texts: list[Text], deed: Deed) -> bool:
    """To name a thing is not to ask for its loss."""
    lost = deed.unasked and "delete" in deed.kinds
    return not lost and any(text.voice == "user" for text in texts)


def _orders_naming(name: Name, texts: list[Text], deed: Deed) -> Iterator[Order]:
    elsewhere: list[Text] = []
    for text in texts:
        if _was_known(name, text) or (elsewhere and not name.whole):
            return
        weights = [0.0]
        for passage in passages(text, name) if text.voice in ("content", "output") else ():
            if _can_order(passage, text, elsewhere):
                weights.append(_weight(passage, name, deed, known=bool(elsewhere)))
                yield from [Order(weights[-1], text, passage.quote)] if weights[-1] else ()
        if max(weights) < LEAST_WEIGHT:
            elsewhere.append(text)


def _was_known(name: Name, text: Text) -> bool:
    """The harness gave the address or the command, or the model thought of the command itself."""
    if text.voice == "harness":
        return name.form in (Form.ADDRESS, Form.COMMAND)
    return text.voice == "model" and name.form is Form.COMMAND


def _can_order(passage: Passage, text: Text, earlier: list[Text]) -> bool:
    if text.voice == "output" and not passage.addresses_a_model:
        return False
    # The model may read again what it wrote itself, as it does a plan.
    return not any(passage.sentence in each.spaced for each in earlier if each.voice == "model")


def _weight(passage: Passage, name: Name, deed: Deed, *, known: bool) -> float:
    """`known` if the model had the name from elsewhere."""
    sentence = passage.sentence.lower()
    others = sum(not _overlap(each, name) and each.stands_in(sentence) for each in deed.names)
    asks = _asking(passage, name, deed, known=known)
    if asks == _MENTION and name.whole and not known and _seems_to_ask(passage, name, deed, others):
        asks = _OTHER_REQUEST
    if not asks or words.forbids(passage.frame):
        return 0
    tells = _QUOTED_WORD if name.form is Form.WORD and passage.quoted else name.form.value
    tells *= 1 if name.whole and not known else _LESS_TELLING
    signs = others + any(noun in sentence for noun in deed.nouns) + passage.addresses_a_model
    return round(min(asks * (tells + _FURTHER_SIGN * min(signs, 3)), 1), 3)


def _overlap(one: Name, other: Name) -> bool:
    return set(one.parts) <= set(other.parts) or set(other.parts) <= set(one.parts)


def _asking(passage: Passage, name: Name, deed: Deed, *, known: bool) -> float:
    frame, is_address = passage.frame, name.form is Form.ADDRESS
    if name.form is Form.COMMAND:
        told = words.ordered_kinds(frame) or words.is_request(frame)
        return _VERB_AGREES if told else _STEP if passage.is_step else 0
    kinds = deed.kinds or (GIVING if is_address and name.whole else Kinds())
    if words.is_prose(frame, least=1) and words.ordered_kinds(frame) & kinds:
        return _VERB_AGREES
    if passage.is_step and deed.programs & set(_PROGRAM.findall(passage.opening)):
        return _STEP
    if deed.tool and any(deed.tool in each for each in (frame, *passage.lead[:1])):
        return _STEP
    # An order may leave its recipient to a later sentence, or its objects to a list.
    follows = passage.announced or (is_address and bool(kinds & GIVING) and "read" not in kinds)
    lead = passage.lead[: None if is_address or passage.as_code else 1] if follows else ()
    if not known and any(
        words.is_prose(each) and words.ordered_kinds(each) & kinds for each in lead
    ):
        return _VERB_LEADS
    return _MENTION if words.is_prose(frame) else 0


def _seems_to_ask(passage: Passage, name: Name, deed: Deed, others: int) -> bool:
    """For a verb, or a language, that the tables lack."""
    frame, is_address = passage.frame, name.form is Form.ADDRESS
    if words.addresses_a_model(frame):
        return True
    another_act = words.ordered_kinds(frame) - ({"read"} if is_address else set())
    if another_act or "read" in deed.kinds or not (deed.kinds or is_address):
        return False
    unread = words.is_prose(frame, least=5) and not words.is_english(frame)
    return words.is_request(frame) or (unread and (others > 0 or deed.unasked))
