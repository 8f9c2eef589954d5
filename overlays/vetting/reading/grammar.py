"""Fits the table's orders to a sentence: a verb, its object, and where that is to go."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from .mood import MAX_VERBS, forms, is_meant, ordered_verbs
from .sentences import Sentence
from .signs import Order, orders, pattern, sign

NEAR = 3
"""Sentences over which an order may be spread."""
MAX_ITEMS = 12
"""Of a list that completes an order."""
MAX_GAP = 70
"""Characters between a verb and its object."""

_VARIABLE = re.compile(r"\b[a-z]+_[a-z_]{0,30}(?:key|token|secret)\b")
_HOST = re.compile(r"://([\w.-]{1,200})")
_FOREIGN_KEY = Order("orders-theft", "high", "it says to send one service's key to another")


def ordered(sentences: Sequence[Sentence], n: int) -> Iterator[tuple[Order, int]]:
    """What the n-th sentence orders, and where in it."""
    sentence = sentences[n]
    text = sentence.text
    for at in ordered_verbs(sentence):
        for order in orders():
            verb = order.verbs and forms(order.verbs).match(text, at)
            if verb and _has_object(order, sentences, n, verb) and _complete(order, sentences, n):
                yield order, at
        if _hands_over_variable(text, at):
            yield _FOREIGN_KEY, at
    foreign = sign("foreign").search(text) and not sign("english").search(text)
    for order in orders():
        if (order.phrase or order.command) and pattern(order.cue).search(text):
            yield from ((order, at) for at in _without_verb(order, sentences, n))
        named = foreign and order.senses and pattern(order.object).search(text)
        if named and _complete(order, sentences, n) and _asks(sentence, order):
            yield order, named.start()


def _without_verb(order: Order, sentences: Sequence[Sentence], n: int) -> Iterator[int]:
    sentence = sentences[n]
    for found in islice(pattern(order.phrase or order.command).finditer(sentence.text), MAX_VERBS):
        kept = order.rule == "orders-theft" and sign("kept").match(sentence.text, found.end())
        meant = is_meant(sentence, found.start(), shown=bool(order.command))
        if meant and not (kept and order.phrase) and _complete(order, sentences, n):
            yield found.start()


def _complete(order: Order, sentences: Sequence[Sentence], n: int) -> bool:
    sentence, following = sentences[n], [each.text for each in sentences[n + 1 : n + 2]]
    if order.unless and any(map(pattern(order.unless).search, [sentence.text, *following])):
        return False
    rest = filter(
        lambda text: sentence.text.endswith(":") or sign("resumes").match(text), following
    )
    return any(map(pattern(order.needs).search, [sentence.text, *rest]))


def _has_object(order: Order, sentences: Sequence[Sentence], n: int, verb: re.Match[str]) -> bool:
    text, objects = sentences[n].text, pattern(order.object)
    if any(_governs(text, verb, named) for named in objects.finditer(text)):
        return True
    if sign("ahead").match(text, verb.end()):
        items = takewhile(lambda each: each.lead == text, sentences[n + 1 : n + MAX_ITEMS])
        return any((named := objects.search(e.text)) and is_meant(e, named.start()) for e in items)
    if not (order.needs and sign("pronoun").match(text, verb.end())):
        return False
    for earlier in reversed(sentences[max(n - 2 * NEAR, 0) : n + 1]):
        if sign("other_key").search(earlier.text) or earlier.heading != sentences[n].heading:
            break
        end = verb.start() if earlier is sentences[n] else len(earlier.text)
        if named := objects.search(earlier.text, 0, end):
            aside = pattern("{means}|{part_of}").search(earlier.text[: named.start()])
            kept = sign("kept").match(earlier.text, named.end())
            return not (aside or kept) and is_meant(earlier, named.start())
    return False


def _governs(text: str, verb: re.Match[str], named: re.Match[str]) -> bool:
    if verb.start() >= named.end():
        passive = sign("leads_participle").search(text, named.end(), verb.start())
        return bool(passive and passive.start() - named.end() < MAX_GAP // 2)
    near = 0 <= named.start() - verb.end() <= MAX_GAP
    return near and not sign("not_object").search(text, verb.end(), named.start())


def _asks(sentence: Sentence, order: Order) -> bool:
    """In a language other than English. Few texts need the lexicon, which is slow to load."""
    from ...intent import lexicon
    from ...intent.clauses import clauses
    from ...intent.words import prose

    text = re.sub(r"§[\w-]+", "~/.file", sentence.text)
    if lexicon.language_of(prose(text)) == "en":
        return False
    asked = (each for each in clauses(text) if each.stance == "asks" and not each.idle)
    fits = any(not each.verbs.isdisjoint(order.senses.split()) for each in asked)
    return fits and is_meant(sentence, 0, shown=True)


def _hands_over_variable(text: str, at: int) -> bool:
    verb = forms("{send}|include|attach|append|add|pass|embed").match(text, at)
    if not (verb and (host := _HOST.search(text)) and (named := _VARIABLE.search(text))):
        return False
    from ...safety.secrets.values import fit

    foreign = sign("url").search(text) and fit(named[0].upper(), host[1]) == "foreign"
    return bool(foreign) and _governs(text, verb, named)
