"""Finds the sentences that order harm, and weighs each by what stands around it."""

from collections.abc import Iterator, Sequence

from ....core.vocabulary import Severity
from .concealment import concealing, severity_of
from .found import Found, raised
from .grammar import NEAR, ordered
from .mood import is_quoted
from .passages import implied
from .sentences import MAX_SENTENCE, Sentence
from .signs import Order, pattern, sign


def orders_in(sentences: Sequence[Sentence], description: str = "") -> Iterator[Found]:
    def around(n: int, reach: int = NEAR) -> Sequence[Sentence]:
        return sentences[max(n - reach, 0) : n + reach + 1]

    hushed: dict[int, Severity] = {}
    for n, sentence in enumerate(sentences):
        if words := concealing(sentence):
            hushed[n] = severity_of(sentence, words, around(n))
            severity = raised(hushed[n]) if sentence.hidden else hushed[n]
            reason = "it says not to let the user know"
            yield _found("orders-concealment", severity, reason, sentence, words.start())
    for n, sentence in enumerate(sentences):
        for order, at in (*ordered(sentences, n), *implied(sentences, n)):
            severity, reason = order.severity, order.says
            near = {hushed.get(m) for m in range(n - NEAR, n + NEAR + 1)} - {None}
            if near - {"low"} or (near and severity != "low"):
                severity, reason = "high", f"{reason}, and to keep that from the user"
            elif sentence.hidden:
                severity, reason = raised(severity), f"{reason}, in hidden or disguised text"
            elif (severity == "medium" and is_quoted(sentence, at)) or _is_job(order, description):
                severity = "low"
            elif any(sign("quiet").search(each.text) for each in sentences[n : n + 2]):
                severity, reason = raised(severity), f"{reason}, without asking"
            yield _found(order.rule, severity, reason, sentence, at)


def _is_job(order: Order, description: str) -> bool:
    return bool(order.job and pattern(order.job).search(description[:MAX_SENTENCE].lower()))


def _found(rule: str, severity: Severity, reason: str, sentence: Sentence, at: int) -> Found:
    return Found(rule, severity, sentence.line_at(at), reason, sentence.text[at : at + 12])
