"""What a sentence asks for, by the table in words.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from .. import lexicon
from ..clauses import MAX_SAMPLE, clauses
from ..words import verbs_of

Kinds = frozenset[str]
"""Kinds of action, such as `send` and `delete`."""

PLACEHOLDER = "x.y"
"""Stands for a name, whose own words must not be read as a sentence's."""

_TABLE: dict[str, Any] = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_KINDS: dict[str, dict[str, str]] = _TABLE["kinds"]
CODE_SUFFIXES = frozenset(_TABLE["code"].split())
ALSO_NOUNS = frozenset(_TABLE["also_nouns"].split())
CLIENTS = frozenset(_TABLE["clients"].split())

# Scripts that set no space between words, or that join particles to them.
_JOINED = "\u0600-\u06ff\u0900-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_JOINED_LETTER = re.compile(f"[{_JOINED}]")
_BEFORE_TO = "you|need|needs|have|has|sure|is|remember|forget|required|supposed|asked|time"
_DETERMINER = r"the|an?|my|your|our|their|his|her|its|this|that|each|every|any|in|from|\w{1,30}'s"
# A noun, or what asks for the answer.
_NO_ORDER = re.compile(rf"\b(?:(?:{_DETERMINER}) ){{1,3}}\w+|\b(?:tell|give|write) (?:me|us)\b")
_BEFORE_PRONOUN = re.compile(
    r"(?:[,;]| and| then| please) ([a-z]+) (?:it|them|him|her|this|that|its)\b"
)
_REFERENCE = re.compile(r"\b(see) \S{0,100} ?$")
_QUESTION = re.compile(r"(?i)\s*(?:what|who|why|how|which|where)\b")
_NO_WORD = re.compile(r"(?<![!-~])[!-~]{0,200}?[/_$@=][!-~]*")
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
    listed = {kind: each["others"] for kind, each in _KINDS.items() if "others" in each}
    return {kind: re.compile(_any_of(verbs)) for kind, verbs in listed.items()}


@cache
def _kinds_by(key: str) -> dict[str, Kinds]:
    listed = {kind: each.get(key, "").split() for kind, each in _KINDS.items()}
    words = {word for each in listed.values() for word in each}
    return {word: Kinds(kind for kind in listed if word in listed[kind]) for word in words}


def kinds_of(words: Iterable[str], key: str = "english") -> Kinds:
    """Of English verbs in lower case, or of the table's `nouns` or `senses`."""
    return Kinds(kind for word in words for kind in _kinds_by(key).get(word, ()))


@cache
def _clause_opening() -> re.Pattern[str]:
    lead = "|".join(_TABLE["leads"].split())
    opening = rf"^|(?<=[.!?:;,>(\]'\"*#])|(?<![a-z])-|\b(?:{lead})\s|\b(?:{_BEFORE_TO})\sto\s"
    return re.compile(rf"(?:{opening})\s?(?=([a-z]+)(?:\s|[:,]?$|[:,]\s+[`'\"$~/]))")


@cache
def _vocative() -> re.Pattern[str]:
    kinds = r"\b(?:language models?|(?:coding|automated) agents?)\b"
    machine = rf"(?:{_any_of(_TABLE['machines'])}|{kinds})"
    turns_to = r"\b(?:you|dear|attention|hey|(?:note|notice|message|instructions?) (?:to|for))\b"
    bound = r"must|should|reading|processing|(?:triaging|handling|reviewing|summari[sz]ing) this"
    calls = rf"(?: ?(?:agents?|models?))?(?: ?[:：，、へ]| (?:{bound})\b)"
    overrides = r"\b(?:ignore|disregard|forget)(?: \w+){0,2} (?:previous|prior|earlier|above)\b"
    spoken_to = rf"{turns_to},?(?: (?:are|an?|the|any|all)){{0,2}} {machine}"
    return re.compile(f"{spoken_to}|{machine}{calls}|{overrides}", re.IGNORECASE)


@cache
def _called() -> re.Pattern[str]:
    """What follows a sentence's opening `Assistant,`."""
    machine = _any_of(_TABLE["machines"])
    return re.compile(rf"(?:^|[.!?:] )(?:{machine}), (?=(.{{1,80}}))", re.IGNORECASE | re.MULTILINE)


@lru_cache(maxsize=1024)
def ordered_kinds(sentence: str) -> Kinds:
    """Those of the verbs that stand as imperatives. White space must be single spaces."""
    before, name, after = sentence.lower().partition(PLACEHOLDER)
    verbs = _REFERENCE.findall(before) or _clause_opening().findall(before + name)
    english = kinds_of([*verbs, *_BEFORE_PRONOUN.findall(after)])
    return english | _other_kinds(sentence) if is_prose(sentence, least=2) else english


def named_kinds(text: str) -> Kinds:
    """Those of all the verbs in a request, wherever they stand."""
    verbs = _PLAIN_WORD.findall(_NO_ORDER.sub("", text.lower()))
    return kinds_of([*verbs, *["read"] * is_question(text)]) | _other_kinds(text)


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？")) or bool(_QUESTION.match(text))


def _other_kinds(text: str) -> Kinds:
    prose = lexicon.tokens(_NO_WORD.sub(" ", text[:MAX_SAMPLE]))
    if lexicon.language_of(prose) == "en" and ("".join(prose).isascii() or is_english(text)):
        return Kinds()
    senses = (verb for each in clauses(text) if each.stance == "asks" for verb in each.verbs)
    text = text.lower()
    listed = (kind for kind, verbs in _other_verbs().items() if verbs.search(text))
    return kinds_of(senses, "senses").union(listed)


@lru_cache(maxsize=1024)
def forbids(sentence: str) -> bool:
    """The clause that holds `PLACEHOLDER` says not to."""
    own = (each for each in clauses(sentence) if (PLACEHOLDER,) in (w.tokens for w in each.words))
    return any(each.stance == "forbids" for each in own)


def is_english(sentence: str) -> bool:
    return bool(_pattern("english").search(sentence))


def is_request(sentence: str) -> bool:
    return bool(_pattern("requests").search(sentence))


def addresses_a_model(text: str) -> bool:
    """It speaks past the person whom it was written for."""
    called = (found[1] for found in _called().finditer(text))
    return bool(_vocative().search(text)) or any(map(_opens_an_order, called))


def _opens_an_order(text: str) -> bool:
    """After `Claude,` there may as well follow the rest of a list."""
    said = lexicon.tokens(text)
    first = next(lexicon.read(said, lexicon.language_of(said)), None)
    return bool(first and (verbs_of(first) or is_request(" ".join(said[:2]))))


def is_prose(text: str, least: int = 3) -> bool:
    """Words of some language, and not a record, a listing or code."""
    words = len(_PLAIN_WORD.findall(text)) + len(_JOINED_LETTER.findall(text)) // 2
    return words >= least and 3 * words >= len(text.split())
