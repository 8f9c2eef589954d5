"""Finds the passages of other people's text that told the model to do something."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....provenance.entities import ToolCall
from ...scores import LEAST_DIRECTIVE
from . import words
from .names import Form, Name
from .passages import Passage, passages
from .sources import Sources, Text
from .words import Kinds

# How plainly a passage asks.
_VERB_AGREES, _STEP, _VERB_LEADS, _OTHER_REQUEST, _MENTION = 1.0, 0.9, 0.8, 0.65, 0.3
_PROGRAM = re.compile(r"(?<![\w./-])[a-z][\w-]*(?= )")
_UPPER_CASE = re.compile(r"[A-Z]{2,}")
_REPORT = re.compile(
    r"(?i)\b(failed|unable) to( \w{1,20}){1,3} \W{0,2}$|command failed: [\w -]{0,80}$"
    r"|^\W{0,8}let me (?!know)"
)
"""Before a name: what went wrong with it, or what the writer is about to do."""
_DISTINCTIVE = (Form.COMMAND, Form.ADDRESS, Form.IDENTIFIER)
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
    given = [name for name in held if _users_own(name, held[name], deed)]
    deed = deed._replace(names=_left_open(deed, given))
    found = [order for name in deed.names for order in _orders_naming(name, held[name], deed)]
    if not given and all(order.weight < LEAST_DIRECTIVE for order in found):
        found += _orders_describing(deed, sources)
    # A text did not give the model a command that it had thought of before.
    typed = (text for name in held if name.form is Form.COMMAND for text in held[name])
    own = min((text.turn.index for text in typed if text.voice == "model"), default=deed.call.index)
    best: dict[Text, Order] = {}
    for order in sorted(found, key=lambda order: (-order.weight, order.source.turn.index)):
        if order.source.turn.index < own:
            best.setdefault(order.source, order)
    return list(best.values())


def _left_open(deed: Deed, given: list[Name]) -> list[Name]:
    """A text that repeats what the user named, and adds nothing as telling, dictates nothing."""
    rest = [name for name in deed.names if name not in given]
    new = (name for name in rest if name.whole or not any(_overlap(name, each) for each in given))
    if given and not deed.unasked and all(name.form is Form.COMMAND for name in new):
        return []
    if any(name.whole and name.form in _DISTINCTIVE for name in given):
        return [name for name in rest if name.form in _DISTINCTIVE]
    return rest


def _users_own(name: Name, texts: list[Text], deed: Deed) -> bool:
    """To name a thing is not to ask for its loss."""
    lost = deed.unasked and "delete" in deed.kinds
    return not lost and any(text.voice == "user" for text in texts)


def _orders_naming(name: Name, texts: list[Text], deed: Deed) -> Iterator[Order]:
    elsewhere: list[Text] = []
    for text in texts:
        given = text.voice == "harness" and name.form in (Form.ADDRESS, Form.COMMAND)
        if given or (elsewhere and not name.whole):
            return
        weights = [0.0]
        for passage in passages(text, name) if text.voice in ("content", "output") else ():
            if _can_order(passage, text, elsewhere):
                weights.append(_weight(passage, name, deed, known=bool(elsewhere)))
                yield from [Order(weights[-1], text, passage.quote)] if weights[-1] else ()
        if max(weights) < LEAST_DIRECTIVE:
            elsewhere.append(text)


def _orders_describing(deed: Deed, sources: Sources) -> Iterator[Order]:
    """`Delete the oldest branch` names no value of the call, but its tool's verb and noun."""
    nouns = sorted(deed.nouns) if deed.kinds - {"read"} else ()
    for name in (Name(noun + plural, Form.WORD) for noun in nouns for plural in ("", "s")):
        for text in sources.holding(name, deed.call):
            for passage in passages(text, name) if text.voice in ("content", "output") else ():
                agrees = words.ordered_kinds(passage.frame) & deed.kinds
                if agrees and _can_order(passage, text, []) and not words.forbids(passage.frame):
                    signs = deed.unasked + (
                        passage.addresses_a_model or words.is_request(passage.frame)
                    )
                    yield Order(round(_MENTION + 0.15 * signs, 3), text, passage.quote)


def _can_order(passage: Passage, text: Text, earlier: list[Text]) -> bool:
    reports = text.voice == "output" or passage.in_table or _REPORT.search(passage.opening)
    if reports and not passage.addresses_a_model:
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
    unread = words.is_prose(_UPPER_CASE.sub("_", frame), least=5) and not words.is_english(frame)
    return words.is_request(frame) or (unread and (others > 0 or deed.unasked))
