"""Reads a text as clauses: what each asks for or forbids, and of which things."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from . import lexicon, names
from .lexicon import Word
from .sentences import Sentence, sentences
from .words import STOP, prose, verbs_of, words_of

Stance = Literal["asks", "forbids", "denies"]
"""`denies` is a negation that only describes, so it neither asks nor forbids."""

MAX_REFERENTS = 20
MAX_SAMPLE = 2000
MAX_ITEM = 5
"""Words of what goes on from a verb before it."""

NEGATIONS = frozenset({"dont", "never", "not"})
_SLIGHT = frozenset({"filler", "article", "file", "all", "and", "or", "yes", "okay"})
_NO_OBJECT = NEGATIONS | {"filler", "stop", "and", "or"}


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
    unknown: int
    """How many words the tables lack. Each may narrow what it says."""
    foreign: bool = False
    """The tables seem to lack its language."""
    ordered: bool = False
    """It stands below a sentence such as `Run this:`."""
    siblings: "list[Clause]" = field(default_factory=list["Clause"])
    """All clauses of its sentence."""


def clauses(text: str, referents: Sequence[Name] = ()) -> list[Clause]:
    """`referents` are what `it` stands for at the start."""
    sample = prose(text[:MAX_SAMPLE])
    usual = lexicon.language_of(sample)
    foreign = _is_foreign(list(lexicon.read(sample, usual)))
    found: list[Clause] = []
    heading: Clause | None = None
    for sentence in sentences(text):
        language = lexicon.language_of(prose(sentence.text), usual, least=2)
        parts = _parts(words_of(sentence.text, language))
        own = [_clause(sentence, part, language) for part in parts]
        _share_verbs(own, heading if sentence.kind != "prose" else None, language)
        for clause in own:
            clause.siblings, clause.foreign = own, foreign and language == usual
            clause.ordered = bool(heading and heading.verbs & {"run", "follow", "install"})
            if _refers_back(clause):
                clause.names += referents
            elif clause.names:
                listed = clause is not own[0] and not _acts(clause)
                referents = [*(referents if listed else ()), *clause.names][-MAX_REFERENTS:]
        found += own
        if sentence.kind == "prose" and own:
            heading = own[-1] if sentence.text.endswith((":", "：")) else None
    return found


def _is_foreign(words: list[Word]) -> bool:
    known = sum(bool(word.senses) for word in words)
    plain = all(token.isascii() for word in words for token in word.tokens)
    few = len(words) > 2 and not known if plain else len(words) > 1 and known < 2
    return few and not any(map(verbs_of, words))


def _acts(clause: Clause) -> bool:
    return any(verbs_of(word) or word.senses & lexicon.senses_of("deeds") for word in clause.words)


def _parts(words: list[Word]) -> Iterator[list[Word]]:
    """Verbs that share an object stay together: `do not edit, move or delete it`."""
    part: list[Word] = []
    acts = has_object = ended = False
    for n, word in enumerate(words):
        listed = acts and not has_object and any(map(verbs_of, words[n + 1 : n + 3]))
        listed = listed and not any(each.senses & NEGATIONS for each in words[n : n + 3])
        if part and (ended or (not listed and word.senses & {"stop", "and", "except", "if"})):
            yield part
            part, acts, has_object = [], False, False
        part += [] if word is STOP else [word]
        acts, ended = acts or bool(verbs_of(word)), "ends" in word.senses
        has_object |= not (verbs_of(word) or word.senses & _NO_OBJECT)
    yield from [part] if part else []


def _clause(sentence: Sentence, words: list[Word], language: str) -> Clause:
    senses = frozenset(sense for word in words for sense in word.senses)
    verbs, stance = senses & lexicon.senses_of("verbs"), _stance(words, senses, language)
    unknown = sum(not word.senses for word in words)
    opening = words if lexicon.has_trait(language, "asks_anywhere") else words[:1]
    asking = sentence.text.endswith(("?", "？", "؟"))
    if asking and any("question" in word.senses for word in opening):
        verbs, stance = frozenset({"read"}), "asks" if stance == "asks" else "denies"
    elif stance == "asks" and not asking:
        if "leave" in verbs and ("keep" in verbs or language != "en"):
            stance, verbs = "forbids", frozenset({"change"})
        elif verbs == {"keep"} and not unknown:
            stance, verbs = "forbids", frozenset({"destroy"})
    written, nouns = _names(words, language)
    return Clause(sentence, words, senses, verbs, stance, written, nouns, unknown)


def _stance(words: list[Word], senses: frozenset[str], language: str) -> Stance:
    at = next((n for n, word in enumerate(words) if word.senses & NEGATIONS), None)
    if at is None or (len(words) == 1 and "no" in senses):
        return "asks"
    if "never" in senses:
        return "forbids"
    before = _SLIGHT if language == "en" else {*_SLIGHT, "name", "it"}
    opens = all(word.senses & before and "subject" not in word.senses for word in words[:at])
    orders = opens if lexicon.has_trait(language, "opens") else "subject" not in senses
    return "forbids" if orders and "dont" in words[at].senses else "denies"


def _names(words: list[Word], language: str) -> tuple[list[Name], list[Name]]:
    written: list[Name] = []
    nouns: list[Name] = []
    within = False
    for word, following in zip(words, [*words[1:], STOP], strict=True):
        inside = within or "inside" in following.senses
        # Of `the data loader`, only the loader is meant.
        qualifies = lexicon.has_trait(language, "noun_last") and following.senses <= {"part"}
        if "name" in word.senses:
            written += (Name(key, inside) for key in names.keys_written(word.tokens[0]) if key)
        elif not qualifies and not word.senses & {"article", "in", "it", "and", "all"}:
            kinds = sorted(word.senses & lexicon.senses_of("things"))
            keys = [names.word_key("".join(word.tokens)), *(f"#{kind}" for kind in kinds)]
            nouns += (Name(key, inside) for key in keys)
        within = "in" in word.senses or (within and not verbs_of(word))
    return written, nouns


def _share_verbs(own: list[Clause], heading: Clause | None, language: str) -> None:
    """A clause without a verb goes on from its neighbour: `delete a, b and c`."""
    ordered = own[::-1] if lexicon.has_trait(language, "verb_last") else own
    leader = heading
    for clause in ordered:
        if _acts(clause) or clause.verbs:
            if heading and not heading.verbs and heading.stance != "asks":
                clause.stance = heading.stance
            elif leader and "or" in clause.words[0].senses and clause.stance == "asks":
                clause.stance = leader.stance
            leader = clause
        elif leader and (len(clause.words) <= MAX_ITEM or leader is heading):
            _follow(clause, leader)
    # `a.py and b.py: do not change`, and languages that may put the verb last.
    first = next((clause for clause in ordered if clause.verbs), None)
    for clause in ordered[: ordered.index(first)] if first else ():
        if not clause.unknown and not _acts(clause) and (first.stance == "asks" or not first.names):
            _follow(clause, first)
    if any("if" in clause.senses for clause in own):
        for clause in own:
            clause.stance = "denies" if clause.stance == "forbids" else clause.stance


def _follow(clause: Clause, leader: Clause) -> None:
    clause.verbs = leader.verbs
    if "except" in clause.words[0].senses:
        clause.stance = "forbids" if leader.stance == "asks" else "asks"
        if "outside" in clause.senses and leader.stance == "forbids":
            leader.nouns.append(Name("#outside", within=False))
    elif clause.stance == "asks":
        clause.stance = leader.stance
    if leader.names and leader.names[-1].within and len(clause.words) <= 2:
        clause.names = [name._replace(within=True) for name in clause.names]


def _refers_back(clause: Clause) -> bool:
    """`delete it`, or in a language that drops the pronoun, the verb alone."""
    if not _acts(clause) or clause.senses & lexicon.senses_of("things") - {"file"}:
        return False
    pronoun = any(map(_is_pronoun, clause.words, [*clause.words[1:], STOP]))
    if pronoun and "send" in clause.verbs:  # It may well say where to.
        return all(names.is_host(name.key) or "." not in name.key for name in clause.names)
    return not clause.names and (pronoun or not clause.unknown)


def _is_pronoun(word: Word, following: Word) -> bool:
    """Not the `this` of `this stuff`, nor the `le` of `le fichier`."""
    alone = word.tokens in (("it",), ("them",)) or bool(following.senses - {"file", "name"})
    return "it" in word.senses and alone
