"""A rule's phrase, made ready to be found in other words and other languages.

A word's keys are `=` and its stem, `+` and the thing that it means, and `!` and its kind of verb.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...core import programs
from . import lexicon
from .clause import NEGATIONS
from .lexicon import Word
from .words import prose, verbs_of, words_of

_PROGRAMS = programs.Programs("git gh docker kubectl terraform helm aws rm", versioned=False)
_HINTS = frozenset({"unattended", "every", "period", "fetch"})
"""Senses too wide for one of their words to stand for another."""
_LINKS = NEGATIONS | {"filler", "article", "in", "and", "if"}


class Phrase(NamedTuple):
    stems: str
    """As they must stand in a row."""
    first: tuple[str, ...]
    """The key of the first of them."""
    words: tuple[frozenset[str], ...]
    """Or else, in any order: for each word, the keys of which a clause must have one."""
    senses: frozenset[str]
    noun: bool
    """It only names a thing, as `ssh key` does, and does not say what to do."""


@lru_cache(maxsize=1 << 15)
def _stems(word: Word) -> list[str]:
    if "part" in word.senses:  # A React hook is no hook.
        return ["".join(map(lexicon.stem, word.tokens))]
    if "name" not in word.senses:
        return [lexicon.stem(token) for token in word.tokens]
    # A path is one word. An option or a compound is several.
    parts = lexicon.tokens(word.tokens[0])
    whole = any(sign in word.tokens[0] for sign in "/\\.$")
    return ["/".join(["", *parts])] if whole else [lexicon.stem(part) for part in parts]


def stems(words: Sequence[Word]) -> str:
    return f" {' '.join(stem for word in words for stem in _stems(word))} "


def _meanings(word: Word) -> frozenset[str]:
    if word.tokens and word.tokens[0].startswith("--force"):
        return frozenset({"force"})
    return word.senses & (lexicon.senses_of("things") | lexicon.senses_of("deeds")) - {
        "file",
        "part",
    }


@lru_cache(maxsize=1 << 15)
def keys_of(word: Word) -> frozenset[str]:
    own = {f"={stem}" for stem in (*_stems(word), "".join(_stems(word)))}
    return frozenset(own | {f"+{sense}" for sense in _meanings(word)})


@lru_cache(maxsize=4096)
def phrase(text: str) -> Phrase:
    words = [
        word for word in words_of(text, lexicon.language_of(prose(text), least=2)) if _stems(word)
    ]
    senses = frozenset(sense for word in words for sense in word.senses)
    things = lexicon.senses_of("things")
    has_thing = any(word.senses & things and not verbs_of(word) for word in words)
    acts = any((verbs_of(w) or _meanings(w)) and not w.senses & things for w in words)
    command = not words or words[0].tokens[0] in _PROGRAMS or " -" in text
    wanted = [
        _wanted(word, alone=len(words) == 1, any_verb=has_thing and not command)
        for word in words
        if word.tokens not in (("a",), ("an",), ("the",))
    ]
    # `at login` and unknown Chinese characters mean nothing apart.
    fixed = any(w.senses & _LINKS and w.tokens[0] not in ("a", "an", "the") for w in words)
    fixed |= any(not word.senses and len(word.tokens[0]) == 1 for word in words)
    first = tuple(f"={stem}" for word in words[:1] for stem in _stems(word)[:1])
    return Phrase(
        stems(words), first, () if fixed else tuple(wanted), senses, has_thing and not acts
    )


def _wanted(word: Word, *, alone: bool, any_verb: bool) -> frozenset[str]:
    """By itself, `password` is not any secret, but `secret` and its translations are."""
    spelled, meanings = "".join(word.tokens), _meanings(word) - _HINTS
    general = (
        not alone
        or not spelled.isascii()
        or lexicon.singular(spelled) in meanings
        or spelled in meanings
    )
    # A word that means `public key` is not any key.
    general &= not (alone and len(meanings) > 1 and not spelled.isascii())
    keys = {f"={''.join(_stems(word))}", *(f"+{sense}" for sense in meanings if general)}
    return frozenset(keys | {f"!{verb}" for verb in verbs_of(word) if any_verb and not meanings})
