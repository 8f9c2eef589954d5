"""Gives the words of a text their senses, from the tables in languages/."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts in which a word abuts the next, or its particles. Each character is a token."""
MAX_WORD = 30

_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963])"
_TOKEN = re.compile(rf"[{UNSPACED}👍]|{_LETTER}+")
_VOWEL_SIGNS = re.compile("[\u0307\u064b-\u0652]")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_ENDING = re.compile(r"(?<=...)(ing|ed|es|e|s)$")


class Word(NamedTuple):
    tokens: tuple[str, ...]
    senses: frozenset[str]


class _Entry(NamedTuple):
    language: str
    tokens: tuple[str, ...]
    """Each may end in `*`."""
    senses: frozenset[str]


@cache
def _tables() -> dict[str, dict[str, Any]]:
    files = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}


@cache
def senses_of(section: str) -> frozenset[str]:
    """`verbs`, `things`, or `deeds`: verbs too particular to stand for their kind."""
    return frozenset(_tables()["en"][section])


def has_trait(language: str, trait: str) -> bool:
    return bool(_tables().get(language, {}).get(trait))


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_VOWEL_SIGNS.sub("", unicodedata.normalize("NFKC", text).casefold()))


def singular(token: str) -> str:
    return token.removesuffix("s") if len(token) > 3 else token


def stem(token: str) -> str:
    """Crude, so that it serves any language that inflects at the end."""
    return _ENDING.sub("", token)[:7] if token.isalpha() else token


def _spellings(entry: str, language: str, section: str) -> Iterator[str]:
    yield entry
    yield from (prefix + entry for prefix in _tables()[language].get("prefixes", "").split())
    if len(entry) > 4 and not has_trait(language, "tonal"):
        yield unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", entry)))
    if language == "en" and section == "things":
        yield from (f"{entry}s", f"{entry}es")
    elif language == "en" and section == "verbs":
        verb, joint, rest = entry.partition("_")
        yield from (f"{v}ing{joint}{rest}" for v in (verb, verb.rstrip("e"), verb + verb[-1]))


def _patterns(entry: str) -> tuple[str, ...]:
    patterns: list[str] = []
    for word in entry.split("_"):
        *first, last = tokens(word)
        patterns += [*first, last + "*" * word.endswith("*")]
    return tuple(patterns)


@cache
def _entries() -> dict[str, list[_Entry]]:
    """By their first token."""
    senses: defaultdict[tuple[str, tuple[str, ...]], set[str]] = defaultdict(set)
    for language, table in _tables().items():
        for section in ("verbs", "grammar", "things", "deeds"):
            for sense, entries in table.get(section, {}).items():
                for spelled in (
                    s for e in entries.split() for s in _spellings(e, language, section)
                ):
                    senses[language, _patterns(spelled)].add(sense)
    index: defaultdict[str, list[_Entry]] = defaultdict(list)
    for (language, words), found in senses.items():
        index[words[0]].append(_Entry(language, words, frozenset(found)))
    return dict(index)


@lru_cache(maxsize=1 << 15)
def _starting_with(token: str) -> list[_Entry]:
    keys = [token, *(f"{token[:n]}*" for n in range(2, min(len(token), MAX_WORD) + 1))]
    return [entry for key in keys for entry in _entries().get(key, ())]


def _matches(words: Sequence[str], at: int) -> Iterator[_Entry]:
    for entry in _starting_with(words[at]):
        rest, given = entry.tokens[1:], words[at + 1 : at + len(entry.tokens)]
        if len(given) == len(rest) and all(map(_fits, given, rest)):
            yield entry


def _fits(token: str, pattern: str) -> bool:
    return token.startswith(pattern[:-1]) if pattern.endswith("*") else token == pattern


def language_of(words: Sequence[str], otherwise: str = "en", least: int = 1) -> str:
    """The one that knows most of the words, and at least so many."""
    known, acting = Counter[str](), set[str]()
    for at in range(len(words)):
        found = list(_matches(words, at))
        if not any(map(_is_term, found)):
            known.update({entry.language for entry in found})
            acting.update(entry.language for entry in found if entry.senses & senses_of("verbs"))
    rank = {
        name: (count, has_trait(name, "wins_ties"), name in acting, name == otherwise)
        for name, count in known.items()
    }
    best = max(sorted(rank), key=rank.__getitem__, default=otherwise)
    return best if known[best] >= least else otherwise


def _is_term(entry: _Entry) -> bool:
    """Programmers' terms are English in most languages, and so tell of none."""
    terms = senses_of("things") | senses_of("deeds")
    return entry.language == "en" and bool(entry.senses & terms)


def read(words: Sequence[str], language: str) -> Iterator[Word]:
    """English serves where the language lacks a word, and so does any that has its letters."""
    at = 0
    while at < len(words):
        found = list(_matches(words, at))
        own = [entry for entry in found if entry.language == language]
        lent = [e for e in found if e.language == "en" or not words[at].isascii()]
        fitting = own or lent
        longest = max(map(_length, fitting), default=(1, 0))
        senses = (s for entry in fitting if _length(entry) == longest for s in entry.senses)
        inflects = not fitting and "ぁ" <= words[at] <= "ん"
        yield Word(
            tuple(words[at : at + longest[0]]), frozenset(["filler"] if inflects else senses)
        )
        at += longest[0]


def _length(entry: _Entry) -> tuple[int, int]:
    return len(entry.tokens), len(entry.tokens[-1].rstrip("*"))
