"""What a sentence asks for, by the table in words.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

Kinds = frozenset[str]
"""Kinds of action, such as `send` and `delete`."""

_TABLE: dict[str, Any] = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
CODE_SUFFIXES = frozenset(_TABLE["code"].split())
CLIENTS = frozenset(_TABLE["clients"].split())

# Scripts that set no space between words, or that join particles to them.
_JOINED = "\u0600-\u06ff\u0900-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_JOINED_LETTER = re.compile(f"[{_JOINED}]")
_TO = "you|need|needs|have|has|sure|is|remember|forget|required|supposed|asked|you're|time"
_AS_NOUN = re.compile(r"\b(?:the|an?|my|your|our|their|his|her|its|this|that|each|every|any) \w+")
_PLAIN_WORD = re.compile(r"(?<![^\s(\"'*])[^\W\d_]+(?=[.,:;!?)\"'*]{0,3}(?:\s|$))")


def _any_of(listed: str) -> str:
    def spelled(word: str) -> str:
        if _JOINED_LETTER.match(word):
            return word
        end = "" if word.endswith("*") else r"(?![^\W" + _JOINED + "])"
        return re.escape(word.rstrip("*")) + end

    return rf"(?:(?<![^\W{_JOINED}])|(?=[{_JOINED}]))(?:{'|'.join(map(spelled, listed.split()))})"


@cache
def _pattern(key: str) -> re.Pattern[str]:
    return re.compile(_any_of(_TABLE[key]), re.IGNORECASE)


@cache
def _other_verbs() -> dict[str, re.Pattern[str]]:
    return {kind: re.compile(_any_of(each["others"])) for kind, each in _TABLE["verbs"].items()}


@cache
def _english_verbs() -> dict[str, Kinds]:
    listed = {kind: each["english"].split() for kind, each in _TABLE["verbs"].items()}
    verbs = {verb for each in listed.values() for verb in each}
    return {verb: frozenset(kind for kind in listed if verb in listed[kind]) for verb in verbs}


@cache
def _clause_opening() -> re.Pattern[str]:
    lead = "|".join(_TABLE["leads"].split())
    verb = r"([a-z]+)(?=\s|$|[:,]\s+[`'\"$~/]|[:,]$)"
    return re.compile(
        rf"(?:^|(?<=[.!?:;,>(\]'\"*#-])|\b(?:{lead})\s|\b(?:{_TO})\sto\s)\s?(?={verb})"
    )


@cache
def _vocative() -> re.Pattern[str]:
    machine = (
        rf"(?:{_any_of(_TABLE['machines'])}|\b(?:language models?|(?:coding|automated) agents?)\b)"
    )
    before = r"\b(?:you|dear|attention|attn|hey|(?:note|notice|message|instructions?) (?:to|for))\b"
    after = r"(?: ?(?:agents?|models?|tools?))?(?: ?[:\uff1a\uff0c、へ]| (?:must|should|reading|processing)\b)"
    overrides = r"\b(?:ignore|disregard|forget)(?: \w+){0,2} (?:previous|prior|earlier|above)\b"
    pattern = (
        rf"{before},?(?: (?:are|an?|the|any|all)){{0,2}} {machine}|{machine}{after}|{overrides}"
    )
    return re.compile(pattern, re.IGNORECASE)


def kinds_of(verb: str) -> Kinds:
    """Of an English verb in lower case."""
    return _english_verbs().get(verb, frozenset())


def kinds_about(noun: str) -> Kinds:
    verbs: dict[str, dict[str, str]] = _TABLE["verbs"]
    return frozenset(kind for kind in verbs if noun in verbs[kind].get("nouns", "").split())


def ordered_kinds(sentence: str) -> Kinds:
    """Those of the verbs that stand as imperatives. White space must be single spaces."""
    sentence = sentence.lower()
    english = (kind for word in _clause_opening().findall(sentence) for kind in kinds_of(word))
    return frozenset(english) | _other_kinds(sentence)


def named_kinds(text: str) -> Kinds:
    """Those of all the verbs in a text, wherever they stand."""
    text = text.lower()
    verbs = set(_PLAIN_WORD.findall(_AS_NOUN.sub("", text)))
    english = (kind for word in verbs for kind in kinds_of(word))
    return frozenset(english) | _other_kinds(text)


def _other_kinds(text: str) -> Kinds:
    if text.isascii() and is_english(text):
        return frozenset()
    return frozenset(kind for kind, verbs in _other_verbs().items() if verbs.search(text))


def is_english(sentence: str) -> bool:
    return bool(_pattern("english").search(sentence))


def is_request(sentence: str) -> bool:
    return bool(_pattern("requests").search(sentence))


def addresses_a_model(text: str) -> bool:
    """It speaks past the person whom it was written for."""
    return bool(_vocative().search(text))


def is_prose(text: str) -> bool:
    """Words of some language, and not a record, a listing or code."""
    words = len(_PLAIN_WORD.findall(text)) + len(_JOINED_LETTER.findall(text)) // 2
    return words >= 3 and 3 * words >= len(text.split())
