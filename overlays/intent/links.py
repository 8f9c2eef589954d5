"""What a clause takes from those around it: their verb, their negation, or their object."""

from itertools import pairwise

from . import lexicon, names
from .clause import NEGATIONS, Clause, Name
from .lexicon import Word
from .words import STOP, verbs_of

MAX_ITEM = 5
"""Words of what goes on from a verb before it."""
MAX_REFERENTS = 20
MAX_QUIET = 2
"""Sentences about nothing known, after which `it` no longer stands for the last thing."""


def share_verbs(own: list[Clause], heading: Clause | None, language: str) -> None:
    """A clause without a verb goes on from its neighbour: `delete a, b and c`."""
    ordered = own[::-1] if lexicon.has_trait(language, "verb_last") else own
    leader = heading
    for clause in ordered:
        if clause.acts or clause.verbs:
            if heading and not heading.verbs and heading.stance != "asks":
                clause.stance = heading.stance
            elif leader and "or" in clause.words[0].senses and clause.stance == "asks":
                clause.stance = leader.stance
            leader = clause
        elif leader and (_is_item(clause) or leader is heading):
            _follow(clause, leader)
    # `a.py and b.py: do not change`, and languages that may put the verb last.
    at, first = next(((n, each) for n, each in enumerate(ordered) if each.verbs), (0, ordered[0]))
    for clause in ordered[:at]:
        if _is_bare_name(clause) and (first.stance == "asks" or not first.names):
            _follow(clause, first)
    for before, clause in pairwise(own):  # `Check if we can delete it.`
        if "if" in clause.words[0].senses and before.verbs and before.verbs <= {"read", "show"}:
            clause.verbs = before.verbs
        # `I might zip it and upload it`
        clause.idle |= (
            before.idle and "hedge" in before.senses and clause.words[0].tokens == ("and",)
        )
        # `They come in from HOST, but today I want none of that.`
        retracts = clause.stance == "forbids" and "and" in clause.words[0].senses
        if retracts and before.idle and not (clause.verbs or clause.names):
            before.stance = "denies"
    if _is_conditional(own):
        for clause in own:
            clause.stance = "denies" if clause.stance == "forbids" else clause.stance


def _is_bare_name(clause: Clause) -> bool:
    return not (clause.unknown or clause.acts or clause.senses & {"be", "describes"})


def _is_item(clause: Clause) -> bool:
    """Not the `data/ is big` of `delete build/, data/ is big`."""
    return len(clause.words) <= MAX_ITEM and not clause.senses & {"be", "describes"}


def _is_conditional(own: list[Clause]) -> bool:
    """`unless ...`, or `do not commit without testing`. `without asking` leaves the ban whole."""
    without = [each for each in own[1:] if each.words[0].senses >= {"and", "never"}]
    twice = without and own[0].stance == "forbids" and own[0].acts and own[0].senses & NEGATIONS
    conditions = [each for each in own if "if" in each.senses] + (without if twice else [])
    conditions += (each for each in own if "outside" in each.senses and each.unknown > 1)
    return any("consent" not in each.senses for each in conditions)


def _follow(clause: Clause, leader: Clause) -> None:
    clause.verbs = leader.verbs
    clause.idle |= leader.idle
    clause.borrowed = [word for word in leader.words if word.senses & lexicon.senses_of("deeds")]
    if "except" in clause.words[0].senses:
        spares = "forbids" if leader.verbs & {"destroy", "tidy", "change", "send"} else "denies"
        clause.stance = spares if leader.stance == "asks" else "asks"
        place = clause.names or clause.senses & {"project", "file", "it"}
        if "outside" in clause.senses and place and leader.stance == "forbids":
            leader.nouns.append(Name("#outside", within=False))
    elif clause.stance == "asks":
        clause.stance = leader.stance
    if leader.names and leader.names[-1].within and len(clause.words) <= 2:
        clause.names = [name._replace(within=True) for name in clause.names]


class Topic:
    """What `it` stands for."""

    def __init__(self, given: list[Name]) -> None:
        self._names, self._quiet = given[-MAX_REFERENTS:], 0
        self._clause: Clause | None = None

    def resolve(self, sentence: list[Clause]) -> None:
        self._quiet += 1
        for clause in sentence:
            if _refers_back(
                clause,
                bare=bool(self._clause and (self._clause.names or not self._names))
                or clause is sentence[0],
            ):
                self._lend(clause)
            elif clause.names or clause.things or introduces(clause):
                listed = clause is not sentence[0] and not clause.acts
                kept = self._names if listed or "it" in clause.senses else []
                self._names = [*kept, *clause.names][-MAX_REFERENTS:]
                self._clause, self._quiet = clause, 0
            elif clause.unknown and "it" not in clause.senses:
                self._clause, self._quiet = clause, 0 if not self._names else self._quiet
        if self._quiet >= MAX_QUIET:
            self._names, self._clause = [], None

    def _lend(self, clause: Clause) -> None:
        clause.names += self._names
        if topic := self._clause:
            clause.nouns += topic.nouns[:MAX_REFERENTS]
            clause.borrowed = [word for word in topic.words[:MAX_REFERENTS] if not verbs_of(word)]
            clause.senses |= topic.things


def _refers_back(clause: Clause, *, bare: bool) -> bool:
    """`delete it`, or with `bare`, for languages that drop the pronoun, the verb alone."""
    if not clause.acts or clause.things:
        return False
    pronoun = has_pronoun(clause)
    through = clause.verbs <= {"run", "make"} and any(names.is_host(n.key) for n in clause.names)
    if pronoun and ("send" in clause.verbs or through):  # It may well say where to.
        return all(names.is_host(name.key) or "." not in name.key for name in clause.names)
    return not clause.names and (pronoun or (bare and not clause.unknown))


def introduces(clause: Clause) -> bool:
    """After `make a sample` or `there is a typo`, `it` is that new thing."""
    new = any(
        word.tokens in (("a",), ("an",)) and "article" in word.senses for word in clause.words
    )
    brings = "make" in clause.verbs or clause.words[0].tokens[0] == "there"
    return new and brings and not clause.senses & {"it", "name"}


def has_pronoun(clause: Clause) -> bool:
    return any(map(_is_pronoun, clause.words, [*clause.words[1:], STOP]))


def _is_pronoun(word: Word, following: Word) -> bool:
    """Not the `this` of `this stuff`, nor the `le` of `le fichier`."""
    alone = word.tokens[-1] in ("it", "them", "em", "lot") or verbs_of(word)
    alone = bool(alone or following.senses - {"file", "name"})
    return "it" in word.senses and alone
