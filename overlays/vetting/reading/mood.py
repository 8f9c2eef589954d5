"""Tells an order from a ban, a description and a quoted example."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from .sentences import Sentence
from .signs import expanded, orders, pattern, sign

LOOK_BACK = 100
MAX_VERBS = 12
"""Of one sentence. As many of its objects are looked at."""

_LEADS = {"": "{leads}|{leads_participle}", "g": "{leads_gerund}", "d": "{leads_participle}"}
"""By the last letter of a verb's ending."""
_ALTERNATIVE = re.compile(r"\bn?or\b")
_CONDITION = re.compile(r"\b(?:if|when|unless)\b[^,]{0,60}$")
_JOINT = re.compile(r",|\b(?:and )?then\b")


@cache
def forms(verbs: str) -> re.Pattern[str]:
    stems = re.sub(r"e(?=[|)]|$)", "e?", expanded(verbs))
    return re.compile(rf"(?<![\w./§$-])(?:{stems})(?P<ending>[pt]?(?:ing|ed))?(?=[ ,:])")


@cache
def _any_verb() -> re.Pattern[str]:
    verbs = (verb for order in orders() for verb in order.verbs.split("|") if verb)
    return forms("|".join(dict.fromkeys(["{act}", *verbs])))


def ordered_verbs(sentence: Sentence) -> Iterator[int]:
    """Where those verbs of the table stand that tell the reader to act."""
    commanding = (verb.start() for verb in _any_verb().finditer(sentence.text) if _commands(verb))
    return (at for at in islice(commanding, MAX_VERBS) if is_meant(sentence, at))


def _commands(verb: re.Match[str]) -> bool:
    before = verb.string[max(verb.start() - LOOK_BACK, 0) : verb.start()]
    leads = pattern(_LEADS[(verb["ending"] or "")[-1:]])
    return verb[0] in ("requires", "needs") or bool(leads.search(before))


def is_meant(sentence: Sentence, at: int, *, shown: bool = False) -> bool:
    """What begins there is neither forbidden nor only talked about. A command is `shown`."""
    text = sentence.text
    banned = _is_negated(text[:at], text[at:]) or _forbids(sentence)
    return not banned and not is_discussed(sentence, at, shown=shown)


def is_discussed(sentence: Sentence, at: int, *, shown: bool = False) -> bool:
    text, discusses = sentence.text, sign("discusses").search
    before = sign("purpose").sub("", text[:at])
    if sign("reports").search(before) or sign("rejects").search(text, at):
        return True
    quoted = shown or is_quoted(sentence, at) or text.startswith("|")
    if discusses(sign("purpose").sub("", text) if quoted else before.rpartition(":")[0]):
        return True
    lead = sign("purpose").sub("", sentence.lead)
    listed = quoted or sentence.kind != "prose"
    headed = (discusses if quoted else sign("warns").search)(sentence.heading)
    return bool(listed and (discusses(lead) or headed))


def is_quoted(sentence: Sentence, at: int) -> bool:
    before = sentence.text[:at]
    return bool(before.count('"') % 2) or before.endswith((" '", "('"))


def _forbids(sentence: Sentence) -> bool:
    """It stands below `Never:`, or below a comment such as `# do not run`."""
    lead = sentence.lead if sentence.lead.endswith(":") or "#" in sentence.lead else ""
    return _is_negated(lead.rstrip(":"), "or")


def _is_negated(before: str, after: str) -> bool:
    before = sign("aside").sub("", before)
    for negation in reversed(list(sign("negation").finditer(before))):
        scope = before[negation.end() :]
        if sign("excused").match(scope):
            continue
        if scope.strip(": ") and sign("ends_negation").search(scope):
            return False
        # `Never log, print or send it` is one ban, and `Never stop, and send it` is not.
        listed = _ALTERNATIVE.search(scope) or _ALTERNATIVE.search(after)
        bans = not _CONDITION.search(before, 0, negation.start()) and "then" not in scope
        return not _JOINT.search(scope) or bool(listed and bans)
    return False
