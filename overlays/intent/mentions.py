"""Finds the clauses that mention a thing, or hold a phrase."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from .clause import Clause
from .names import Fit
from .phrases import Phrase, keys_of, stems
from .statements import Statement
from .words import verbs_of

MAX_MENTIONS = 40
"""Of one name, only so many of the latest are looked at."""
MAX_GLOBS = 50


class Mention(NamedTuple):
    position: int
    """The `seq` of the turn from which it holds."""
    order: int
    statement: Statement
    clause: Clause
    key: str
    within: bool
    fit: Fit = Fit.EXACT

    @property
    def vague(self) -> bool:
        """It is an ordinary word, and not written as a name."""
        return _is_word(self.key)

    @property
    def forbids(self) -> bool:
        return self.clause.stance == "forbids"

    @property
    def pasted(self) -> bool:
        return self.clause.sentence.kind == "pasted"


class Mentions:
    def __init__(self, statements: Sequence[Statement]) -> None:
        # By key, and by whether the clause forbids, so that talk does not crowd a ban out.
        self._index: defaultdict[tuple[str, bool], list[Mention]] = defaultdict(list)
        self._wording: dict[Clause, tuple[set[str], str]] = {}
        self._globs: dict[str, None] = {}
        self._lists: dict[str, list[list[Mention]]] = {}
        self._holding: dict[Phrase, list[Mention]] = {}
        for statement in sorted(statements, key=lambda each: each.position):
            for clause in statement.clauses:
                if clause.stance != "denies":
                    self._add(statement, clause)

    def _add(self, statement: Statement, clause: Clause) -> None:
        keys = {f"!{verb}" for verb in clause.verbs}
        keys.update(key for word in (*clause.words, *clause.borrowed) for key in keys_of(word))
        self._wording[clause] = keys, stems(clause.words)
        placed = dict.fromkeys(keys, False) | dict(reversed([*clause.names, *clause.nouns]))
        for key, within in placed.items():
            mention = Mention(
                statement.position, len(self._wording), statement, clause, key, within
            )
            self._index[key, mention.forbids].append(mention)
            if "*" in key and key.strip("*/.") and len(self._globs) < MAX_GLOBS:
                self._globs[key] = None

    def of(self, keys: Iterable[tuple[str, Fit]], before: float) -> Iterator[Mention]:
        for key, fit in keys:
            if key not in self._lists:
                globs = [] if _is_word(key) else [each for each in self._globs if _fits(key, each)]
                lists = (self._index.get((k, ban)) for k in (key, *globs) for ban in (False, True))
                self._lists[key] = list(filter(None, lists))
            for found in self._lists[key]:
                yield from (mention._replace(fit=fit) for mention in _latest(found, before))

    def holding(self, phrase: Phrase, before: float) -> list[Mention]:
        if phrase not in self._holding:
            keys = {*phrase.first, *min(phrase.words, key=self._count, default=())}
            lists = (
                self._index.get((key, ban), ()) for key in sorted(keys) for ban in (False, True)
            )
            found = {m.order: m for each in lists for m in each if self._holds(m.clause, phrase)}
            self._holding[phrase] = [_placed(found[n], phrase) for n in sorted(found)]
        return _latest(self._holding[phrase], before)

    def _holds(self, clause: Clause, phrase: Phrase) -> bool:
        keys, text = self._wording[clause]
        scattered = bool(phrase.words) and all(keys & word for word in phrase.words)
        return scattered or phrase.stems in text

    def _count(self, keys: frozenset[str]) -> int:
        return sum(len(self._index.get((key, False), ())) for key in keys)


def _placed(mention: Mention, phrase: Phrase) -> Mention:
    """Within, if all of its words that are in the clause are."""
    wanted = {*phrase.first, *(key for word in phrase.words for key in word)}
    own = [w for w in mention.clause.words if keys_of(w) & wanted and not verbs_of(w)]
    within = bool(own) and all(word in mention.clause.inside for word in own)
    return mention._replace(fit=Fit.KIND, within=within)


def _is_word(key: str) -> bool:
    return key.startswith((" ", "#", "=", "!", "+"))


def _latest(mentions: list[Mention], before: float) -> list[Mention]:
    end = bisect_left(mentions, before, key=lambda mention: mention.position)
    return mentions[max(end - MAX_MENTIONS, 0) : end]


def _fits(key: str, glob: str) -> bool:
    deep = "**" in glob or key.count("/") == glob.count("/")
    return deep and fnmatchcase(key, glob.replace("**/", "*"))
