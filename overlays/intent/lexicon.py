"""Gives the words of a text their senses, from the tables in languages/."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts in which a word abuts the next, or its particles. Each character is a token."""
MAX_WORD = 30

_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963])"
_TOKEN = re.compile(rf"[{UNSPACED}👍]|{_LETTER}+")
_ASCII_TOKEN = re.compile("[a-z0-9]+")
_VOWEL_SIGNS = re.compile("[\u0307\u064b-\u0652]")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_ENDING = re.compile(r"(?<=...)(ing|ed|es|e|s)$")


class Word(NamedTuple):
    tokens: tuple[str, ...]
    senses: frozenset[str]


@dataclass(frozen=True, eq=False)
class _Entry:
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


@cache
def has_trait(language: str, trait: str) -> bool:
    return bool(_tables().get(language, {}).get(trait))


def tokens(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    return _TOKEN.findall(_VOWEL_SIGNS.sub("", unicodedata.normalize("NFKC", text).casefold()))


def singular(token: str) -> str:
    return token.removesuffix("s") if len(token) > 3 else token


@lru_cache(maxsize=1 << 15)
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
def _starting_with(token: str) -> tuple[tuple[_Entry, ...], dict[str, list[_Entry]]]:
    """The entries of one token, and the longer ones by the first letter of their second."""
    keys = [token, *(f"{token[:n]}*" for n in range(2, min(len(token), MAX_WORD) + 1))]
    found = [entry for key in keys for entry in _entries().get(key, ())]
    longer: dict[str, list[_Entry]] = {}
    for entry in (entry for entry in found if entry.tokens[1:]):
        longer.setdefault(entry.tokens[1][0], []).append(entry)
    return tuple(entry for entry in found if not entry.tokens[1:]), longer


def _matches(words: Sequence[str], at: int) -> tuple[_Entry, ...]:
    found, longer = _starting_with(words[at])
    for entry in longer.get(words[at + 1][0], ()) if longer and at + 1 < len(words) else ():
        given = words[at : at + len(entry.tokens)]
        if len(given) == len(entry.tokens) and all(map(_fits, given, entry.tokens)):
            found = (*found, entry)
    return found


def _fits(token: str, pattern: str) -> bool:
    return token.startswith(pattern[:-1]) if pattern.endswith("*") else token == pattern


def language_of(words: Sequence[str], otherwise: str = "en", least: int = 1) -> str:
    """The one that knows most of the words, and at least so many."""
    told = [_languages(_matches(words, at)) for at in range(len(words))]
    known = Counter(language for languages, _ in told for language in languages)
    acting = {language for _, with_verb in told for language in with_verb}
    rank = {
        name: (count, has_trait(name, "wins_ties"), name in acting, name == otherwise)
        for name, count in known.items()
    }
    best = max(sorted(rank), key=rank.__getitem__, default=otherwise)
    return best if known[best] >= least else otherwise


@lru_cache(maxsize=1 << 14)
def _languages(found: tuple[_Entry, ...]) -> tuple[set[str], set[str]]:
    """Those that know the word, and those in which it is a verb."""
    # Programmers' terms are English in most languages, and so tell of none.
    terms, verbs = senses_of("things") | senses_of("deeds"), senses_of("verbs")
    if any(entry.language == "en" and entry.senses & terms for entry in found):
        return set(), set()
    return {e.language for e in found}, {e.language for e in found if e.senses & verbs}


def read(words: Sequence[str], language: str) -> Iterator[Word]:
    at = 0
    while at < len(words):
        length, senses = _meaning(words[at], _matches(words, at), language)
        yield Word(tuple(words[at : at + length]), senses)
        at += length


@lru_cache(maxsize=1 << 15)
def _meaning(token: str, found: tuple[_Entry, ...], language: str) -> tuple[int, frozenset[str]]:
    """English serves where the language lacks a word, and so does any that has its letters."""
    own = [entry for entry in found if entry.language == language]
    fitting = own or [entry for entry in found if entry.language == "en" or not token.isascii()]
    if not fitting:  # Hiragana only inflect.
        return 1, frozenset(["filler"] if "ぁ" <= token <= "ん" else [])
    longest = max(map(_length, fitting))
    senses = frozenset(s for e in fitting if _length(e) == longest for s in e.senses)
    if set(senses) == {"it"} and longest[0] == 1:  # `caricalo` is a verb too.
        senses |= {s for e in fitting for s in e.senses & senses_of("verbs")}
    return longest[0], senses


def _length(entry: _Entry) -> tuple[int, int]:
    return len(entry.tokens), len(entry.tokens[-1].rstrip("*"))
