"""One part of a sentence, with what it asks for or forbids."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from . import lexicon
from .lexicon import Word
from .sentences import Sentence
from .words import verbs_of

Stance = Literal["asks", "forbids", "denies"]
"""`denies` is a negation that only describes, so it neither asks nor forbids."""

NEGATIONS = frozenset({"dont", "never", "not"})


class Name(NamedTuple):
    key: str
    within: bool
    """It says where, and not what: `the typo in a.py`."""


@dataclass(slots=True, eq=False)
class Clause:
    sentence: Sentence
    words: list[Word]
    senses: frozenset[str]
    verbs: frozenset[str]
    stance: Stance
    names: list[Name]
    """Paths, hosts and whatever else is written as a name."""
    nouns: list[Name]
    """Ordinary words, each also by its senses as `#test`."""
    inside: set[Word]
    """The words that say where, and not what."""
    unknown: int
    """How many words the tables lack. Each may narrow what it says."""
    foreign: bool = False
    """The tables seem to lack its language."""
    idle: bool = False
    """It only talks of an act: it tells, wonders, or plans for another day."""
    ordered: bool = False
    """It stands below a sentence such as `Run this:`."""
    siblings: "list[Clause]" = field(default_factory=list["Clause"])
    """All clauses of its sentence."""
    borrowed: list[Word] = field(default_factory=list[Word])
    """The words that its `it` stands for."""

    @property
    def acts(self) -> bool:
        """It has a verb of its own."""
        return any(verbs_of(w) or "commit" in w.senses for w in self.words)

    @property
    def things(self) -> frozenset[str]:
        return self.senses & lexicon.senses_of("things") - {"file"}
