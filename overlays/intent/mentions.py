"""Finds the clauses that mention a thing, or hold a phrase."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from ...core import programs
from . import lexicon
from .clauses import Clause, words_of
from .lexicon import Word
from .names import Fit
from .statements import Statement

MAX_MENTIONS = 40
"""Of one name, only so many of the latest are looked at."""
MAX_GLOBS = 50

_PROGRAMS = programs.Programs("git gh docker kubectl terraform helm aws rm", versioned=False)


class Said(NamedTuple):
    position: int
    """The `seq` of the turn from which it holds."""
    order: int
    statement: Statement
    clause: Clause


class Mention(NamedTuple):
    said: Said
    fit: Fit
    within: bool = False
    key: str = ""


class Phrase(NamedTuple):
    words: tuple[frozenset[str], ...]
    """For each of its words, the keys of which a clause must have one."""
    noun: bool
    """It only names a thing, as `ssh key` does, and does not say what to do."""


def _keys(word: Word) -> set[str]:
    if "name" in word.senses:
        parts = lexicon.tokens(word.tokens[0])
        if not word.tokens[0].startswith("-") or len(parts) > 1:
            return {f"={''.join(parts)}"}
        word = next(lexicon.read(parts, "en"), word)
    nouns = word.senses & (lexicon.senses_of("things") | lexicon.senses_of("deeds"))
    return {f"={''.join(map(lexicon.stem, word.tokens))}", *(f"#{sense}" for sense in nouns)}


@lru_cache(maxsize=4096)
def phrase(text: str) -> Phrase:
    """Its words may stand in any order, and in any language that the tables have."""
    words = [
        word
        for word in words_of(text)
        if word.tokens and "-" not in word.tokens[0][1:-1].strip("-") or "name" in word.senses
    ]
    words = [
        w for w in words if w.senses - {"filler", "article", "in", "to", "it"} or not w.senses
    ] or words
    verbs, things = lexicon.senses_of("verbs"), lexicon.senses_of("things")
    command = not words or words[0].tokens[0] in _PROGRAMS or " -" in text
    has_thing = any(word.senses & things and not word.senses & verbs for word in words)
    wanted: list[frozenset[str]] = []
    for word in words:
        keys = _keys(word)
        if has_thing and not command and len(keys) == 1:
            keys |= {f"!{verb}" for verb in word.senses & verbs}
        wanted.append(frozenset(keys))
    acts = any(
        w.senses & (verbs | lexicon.senses_of("deeds")) and not w.senses & things for w in words
    )
    return Phrase(tuple(wanted), has_thing and not acts)


class Mentions:
    def __init__(self, statements: Sequence[Statement]) -> None:
        # By key, and by whether the clause forbids, so that talk does not crowd a ban out.
        self._index: defaultdict[tuple[str, bool], list[Mention]] = defaultdict(list)
        self._keys: dict[Clause, set[str]] = {}
        self._globs: dict[str, None] = {}
        for statement in statements:
            position = statement.turn.seq if statement.turn else -1
            for clause in statement.clauses:
                if clause.stance != "denies":
                    self._add(Said(position, len(self._keys), statement, clause))
        for mentions in self._index.values():
            mentions.sort(key=_position)

    def _add(self, said: Said) -> None:
        clause, forbids = said.clause, said.clause.stance == "forbids"
        keys = self._keys[clause] = {f"!{verb}" for verb in clause.verbs}
        within, placed = False, dict[str, bool]()
        for word in clause.words:
            within = "in" in word.senses or within
            own = _keys(word) | {f"={lexicon.stem(token)}" for token in word.tokens}
            placed = dict.fromkeys(own, within) | placed
        keys.update(placed)
        for key, within in [*(dict.fromkeys(keys, False) | placed).items(), *clause.names]:
            self._index[key, forbids].append(Mention(said, Fit.EXACT, within, key))
            if "*" in key and len(self._globs) < MAX_GLOBS and key.strip("*/."):
                self._globs[key] = None

    def of(self, keys: Iterable[tuple[str, Fit]], before: float) -> Iterator[Mention]:
        for key, fit in keys:
            globs = (glob for glob in self._globs if key[0] not in " #=" and _fits(key, glob))
            for written in (key, *globs):
                for forbids in (False, True):
                    found = self._index.get((written, forbids), [])
                    end = bisect_left(found, before, key=_position)
                    latest = found[max(end - MAX_MENTIONS, 0) : end]
                    yield from (mention._replace(fit=fit) for mention in latest)

    def holding(self, phrase: Phrase, before: float) -> Iterator[Mention]:
        rarest = min(phrase.words, key=self._count, default=frozenset[str]())
        for mention in self.of(((key, Fit.KIND) for key in sorted(rarest)), before):
            keys = self._keys[mention.said.clause]
            if all(not keys.isdisjoint(word) for word in phrase.words):
                yield mention

    def _count(self, keys: frozenset[str]) -> int:
        return sum(len(self._index.get((key, False), ())) for key in keys)


def _position(mention: Mention) -> int:
    return mention.said.position


def _fits(key: str, glob: str) -> bool:
    deep = "**" in glob or key.count("/") == glob.count("/")
    return deep and fnmatchcase(key, glob.replace("**/", "*"))
