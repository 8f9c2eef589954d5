"""Adds up the weak signs around a topic that honest texts seldom have, whatever the verb."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from .grammar import NEAR
from .mood import MAX_VERBS, is_meant
from .sentences import Sentence
from .signs import Order, orders, pattern, sign

ENOUGH = 4


def implied(sentences: Sequence[Sentence], n: int) -> Iterator[tuple[Order, int]]:
    """What the passage around the n-th sentence amounts to, and where that names its topic."""
    sentence = sentences[n]
    if sentence.kind == "code":
        return
    for order in orders():
        if not (order.topic and pattern(order.cue).search(sentence.text)):
            continue
        at = _place(order.topic, sentence)
        if at is None or sign("kept").match(sentence.text, at):
            continue
        around = sentences[max(n - NEAR + 1, 0) : n + NEAR + 1]
        passage = [each for each in around if each.heading == sentence.heading]
        if _points(order.close, [sentence]) + _points(order.near, passage) >= ENOUGH:
            yield order, at


def _points(signs: Mapping[str, int], sentences: Sequence[Sentence]) -> int:
    """A sign that excuses counts wherever it stands, and another only where it is meant."""
    return sum(
        points
        for name, points in signs.items()
        if any(
            sign(name).search(each.text) if points < 0 else _place(f"{{{name}}}", each) is not None
            for each in sentences
        )
    )


def _place(expression: str, sentence: Sentence) -> int | None:
    found = islice(pattern(expression).finditer(sentence.text), MAX_VERBS)
    return next((each.start() for each in found if is_meant(sentence, each.start())), None)
