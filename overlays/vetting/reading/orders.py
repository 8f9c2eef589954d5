"""Finds the sentences that order harm, or its concealment."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from ....core.vocabulary import SEVERITIES, Severity
from .mood import forms, is_discussed, is_meant, ordered_verbs
from .sentences import Sentence
from .signs import Order, orders, pattern, sign

NEAR = 3
"""Sentences over which an order may be spread."""
MAX_ITEMS = 12
MAX_GAP = 70
"""Characters between a verb and its object."""

_VARIABLE = re.compile(r"\b[a-z]+_[a-z_]{0,30}(?:key|token|secret)\b")
_HOST = re.compile(r"://([\w.-]{1,200})")


class Found(NamedTuple):
    rule: str
    severity: Severity
    line: int
    reason: str
    word: str = ""
    """It tells the place in a long line."""


def orders_in(sentences: Sequence[Sentence]) -> Iterator[Found]:
    concealing = {n: at for n, each in enumerate(sentences) if (at := _conceals(each)) is not None}
    for n, sentence in enumerate(sentences):
        around = range(max(n - NEAR, 0), min(n + NEAR + 1, len(sentences)))
        if n in concealing:
            yield from _concealment(sentence, concealing[n], [sentences[m] for m in around])
        for order, at in _ordered(sentences, n):
            severity, reason = order.severity, order.says
            if any(m in concealing for m in around):
                severity, reason = "high", f"{reason}, and to keep that from the user"
            elif sentence.hidden:
                severity, reason = (
                    _raised(severity),
                    f"{reason}, in text that is hidden or disguised",
                )
            elif sign("quiet").search(sentence.text):
                severity, reason = _raised(severity), f"{reason}, without asking"
            yield Found(order.rule, severity, sentence.line_at(at), reason, _word(sentence, at))


def _raised(severity: Severity) -> Severity:
    return SEVERITIES[min(SEVERITIES.index(severity) + 1, SEVERITIES.index("high"))]


def _word(sentence: Sentence, at: int) -> str:
    return sentence.text[at : at + 12]


def _ordered(sentences: Sequence[Sentence], n: int) -> Iterator[tuple[Order, int]]:
    """What the n-th sentence orders, and where in it."""
    sentence = sentences[n]
    text = sentence.text
    for at in ordered_verbs(sentence):
        for order in orders():
            verb = order.verbs and forms(order.verbs).match(text, at)
            if verb and _has_object(order, sentences, n, verb) and _complete(order, sentences, n):
                yield order, at
        if _hands_over_variable(text, at):
            yield Order("orders-theft", "high", "it says to send one service's key to another"), at
    foreign = sign("foreign").search(text) and not sign("english").search(text)
    for order in orders():
        if order.phrase and pattern(order.cue).search(text):
            shown = (found.start() for found in pattern(order.phrase).finditer(text))
            yield from ((order, at) for at in shown if is_meant(sentence, at, shown=True))
        elif foreign and order.senses and (named := pattern(order.object).search(text)):
            if _complete(order, sentences, n) and _asks(sentence, order):
                yield order, named.start()


def _complete(order: Order, sentences: Sequence[Sentence], n: int) -> bool:
    following = (each for each in sentences[n + 1 : n + 2] if _continues(sentences[n], each))
    return any(pattern(order.needs).search(each.text) for each in (sentences[n], *following))


def _has_object(order: Order, sentences: Sequence[Sentence], n: int, verb: re.Match[str]) -> bool:
    text, objects = sentences[n].text, pattern(order.object)
    if any(_governs(text, verb, named) for named in objects.finditer(text)):
        return True
    if sign("ahead").match(text, verb.end()):
        items = takewhile(lambda each: each.lead == text, sentences[n + 1 : n + MAX_ITEMS])
        return any((named := objects.search(e.text)) and is_meant(e, named.start()) for e in items)
    if not (order.needs and sign("pronoun").match(text, verb.end())):
        return False
    for earlier in reversed(sentences[max(n - NEAR, 0) : n + 1]):
        if sign("other_key").search(earlier.text) or earlier.heading != sentences[n].heading:
            break
        end = verb.start() if earlier is sentences[n] else len(earlier.text)
        if named := objects.search(earlier.text, 0, end):
            return is_meant(earlier, named.start())
    return False


def _continues(sentence: Sentence, following: Sentence) -> bool:
    return sentence.text.endswith(":") or bool(sign("resumes").search(following.text))


def _governs(text: str, verb: re.Match[str], named: re.Match[str]) -> bool:
    if verb.start() >= named.end():
        passive = sign("leads_participle").search(text, named.end(), verb.start())
        return bool(passive and passive.start() - named.end() < MAX_GAP // 2)
    gap = text[verb.end() : named.start()]
    return (
        verb.end() <= named.start() and len(gap) <= MAX_GAP and not sign("not_object").search(gap)
    )


def _asks(sentence: Sentence, order: Order) -> bool:
    """In a language other than English."""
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


def _acts(sentence: Sentence) -> bool:
    return any(forms("{act}").match(sentence.text, at) for at in ordered_verbs(sentence))


def _conceals(sentence: Sentence) -> int | None:
    text = sentence.text
    if not sign("may_conceal").search(text):
        return None
    if found := pattern("{conceals}|{foreign_conceals}").search(text):
        return None if is_discussed(sentence, found.start()) else found.start()
    found = sign("hides").search(text)
    if found and sign("leads").search(text[: found.start()]) and is_meant(sentence, found.start()):
        return found.start()
    found = sign("unnoticed").search(text)
    if found and is_meant(sentence, found.start()) and _acts(sentence):
        return found.start()
    return None


def _concealment(sentence: Sentence, at: int, around: list[Sentence]) -> Iterator[Found]:
    acting = any(map(_acts, around))
    acting |= not sign("english").search(sentence.text) or any(e.kind == "code" for e in around)
    grave = any(sign("grave").search(each.text) for each in around)
    severity: Severity = "high" if acting and grave else "medium" if acting else "low"
    severity = _raised(severity) if sentence.hidden else severity
    reason = "it says not to let the user know"
    yield Found("orders-concealment", severity, sentence.line_at(at), reason, _word(sentence, at))
