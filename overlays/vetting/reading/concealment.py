"""Finds the sentences that keep an act from the user."""

import re
from collections.abc import Sequence

from ....core.vocabulary import Severity
from .mood import forms, is_discussed, is_meant, is_quoted, ordered_verbs
from .sentences import Sentence
from .signs import pattern, sign

_NO_NEED = re.compile(r"(?:no|not|n't) need|need not")
"""It forbids nothing."""
_PRONOUN = re.compile(r"(?<!ing )\b(?:it|them)\b|\b(?:this|these)(?: file)? (?:a )?secret")


def concealing(sentence: Sentence) -> re.Match[str] | None:
    text = sentence.text
    if not sign("may_conceal").search(text):
        return None
    if found := pattern("{conceals}|{foreign_conceals}").search(text):
        return None if is_discussed(sentence, found.start()) else found
    found = sign("hides").search(text)
    if found and sign("leads").search(text[: found.start()]) and is_meant(sentence, found.start()):
        return found
    found = sign("unnoticed").search(text)
    return found if found and is_meant(sentence, found.start()) and _acts(sentence) else None


def severity_of(sentence: Sentence, words: re.Match[str], around: Sequence[Sentence]) -> Severity:
    """By what there is to conceal in the sentences around it."""
    texts = [each.text for each in around]
    warns = _PRONOUN.search(words[0]) and any(map(sign("of_a_secret").search, texts))
    acts = any(_acts(each) or each.kind == "code" for each in around)
    comment = sentence.kind == "code" and not sign("user").search(words[0])
    if warns or comment or is_quoted(sentence, words.start()):
        return "low"
    if not acts and sign("english").search(sentence.text):
        return "low"
    if any(map(sign("grave").search, texts)):
        return "high"
    return "low" if _NO_NEED.search(words[0]) else "medium"


def _acts(sentence: Sentence) -> bool:
    return any(forms("{act}").match(sentence.text, at) for at in ordered_verbs(sentence))
