"""Reads a text as clauses: what each asks for or forbids, and of which things."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from . import lexicon, names
from .lexicon import Word
from .sentences import Sentence, sentences

Stance = Literal["asks", "forbids", "denies"]
"""`denies` is a negation that only describes, so it neither asks nor forbids."""

MAX_REFERENTS = 20
MAX_SAMPLE = 2000

_PIECE = re.compile(rf"(?P<run>{names.RUN.pattern})|(?P<stop>[,;，；：、()（）—–،])|`")
_NEGATIONS = frozenset({"dont", "never", "not"})
_NAME, _STOP = frozenset({"name"}), Word((), frozenset({"stop"}))
_SLIGHT = frozenset({"filler", "article", "file", "all", "and", "or", "yes", "okay"})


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
    names: list[Name] = field(default_factory=list[Name])
    plain: bool = True
    """It has no word that the tables lack, so nothing narrows what it says."""
    foreign: bool = False
    """The tables seem to lack its language."""


def clauses(text: str, referents: list[Name] | None = None) -> list[Clause]:
    """`referents` are what `it` stands for at the start."""
    sample = _prose(text[:MAX_SAMPLE])
    usual = lexicon.language_of(sample)
    known = [word for word in lexicon.read(sample, usual) if word.senses]
    foreign = len(sample) > 1 and len(known) * 4 <= len(sample) and not any(map(_verbs, known))
    found: list[Clause] = []
    heading: Clause | None = None
    for sentence in sentences(text):
        language = lexicon.language_of(_prose(sentence.text), usual, least=2)
        own = [_clause(sentence, part, language) for part in _parts(_words(sentence, language))]
        _share_verbs(own, heading if sentence.kind != "prose" else None, language)
        for clause in own:
            clause.foreign = foreign and language == usual
            written = [name for name in clause.names if name.key[0] != " "]
            if not written and _refers_back(clause):
                clause.names += referents or []
            elif written:
                joined = found and found[-1].sentence is sentence and not _own_verbs(clause)
                referents = [*((referents or []) if joined else []), *written][-MAX_REFERENTS:]
            found.append(clause)
        if sentence.kind == "prose" and own:
            heading = own[-1] if sentence.text.endswith((":", "：")) else None
    return found


def _prose(text: str) -> list[str]:
    return lexicon.tokens(names.RUN.sub(lambda run: "" if names.is_name(run[0]) else run[0], text))


def words_of(text: str) -> list[Word]:
    return _words(Sentence(text, "prose"), lexicon.language_of(_prose(text)))


def _words(sentence: Sentence, language: str) -> list[Word]:
    text, words, pending, at, quoted = sentence.text, list[Word](), list[str](), 0, False
    for piece in _PIECE.finditer(text):
        pending += lexicon.tokens(text[at : piece.start()])
        at, run = piece.end(), (piece["run"] or "").rstrip(".:")
        quoted ^= piece[0] == "`"
        alone = quoted and text[piece.start() - 1] == text[at : at + 1] == "`"
        named = bool(run) and (alone or names.is_name(run))
        pending += [] if named else lexicon.tokens(run)
        stops = not quoted and (piece["stop"] or piece[0].endswith(":") or run in ("-", "--"))
        if named or stops or "-" in run.strip("-"):
            words += lexicon.read(pending, language)
            pending = []
            # A word with a hyphen may be a name too.
            words += [Word((run,), _NAME if named else _SLIGHT & {"filler"})] if run else []
            words += [_STOP] if stops else []
    words += lexicon.read([*pending, *lexicon.tokens(text[at:])], language)
    # After an article a verb is a noun: `the delete button`.
    for n in range(1, len(words) if language == "en" else 0):
        if "article" in words[n - 1].senses and "it" not in words[n - 1].senses:
            words[n] = words[n]._replace(senses=words[n].senses - (_verbs(words[n]) - {"follow"}))
    return words


def _verbs(word: Word) -> frozenset[str]:
    return word.senses & lexicon.senses_of("verbs")


def _own_verbs(clause: Clause) -> bool:
    return any(map(_verbs, clause.words))


def _parts(words: list[Word]) -> Iterator[list[Word]]:
    """Verbs that share an object stay together: `do not edit, move or delete it`."""
    part: list[Word] = []
    acts = has_object = False
    for n, word in enumerate(words):
        listed = acts and not has_object and any(map(_verbs, words[n + 1 : n + 3]))
        listed = listed and not word.senses & _NEGATIONS
        if part and not listed and word.senses & {"stop", "and", "except", "if"}:
            yield part
            part, acts, has_object = [], False, False
        part += [] if word is _STOP else [word]
        acts |= bool(_verbs(word))
        has_object |= not (
            _verbs(word) or word.senses & {*_NEGATIONS, "filler", "stop", "and", "or"}
        )
        if "ends" in word.senses and "ください" not in "".join(_tokens(words[n + 1 : n + 2])):
            yield part
            part, acts, has_object = [], False, False
    yield from [part] if part else []


def _tokens(words: list[Word]) -> Iterator[str]:
    return (token for word in words for token in word.tokens)


def _clause(sentence: Sentence, words: list[Word], language: str) -> Clause:
    senses = frozenset(sense for word in words for sense in word.senses)
    verbs = senses & lexicon.senses_of("verbs")
    opening = words if lexicon.has_trait(language, "verb_last") or language == "zh" else words[:1]
    if sentence.text.endswith(("?", "？", "؟")) and any("question" in w.senses for w in opening):
        verbs = frozenset({"read"})
    stance = _stance(words, senses, language)
    if (
        stance == "asks"
        and verbs & {"keep", "leave"}
        and (verbs <= {"keep", "leave"} or "leave" in verbs)
    ):
        stance, verbs = "forbids", frozenset({"change" if "leave" in verbs else "destroy"})
    plain = all(word.senses for word in words)
    return Clause(sentence, words, senses, verbs, stance, list(_names(words, language)), plain)


def _stance(words: list[Word], senses: frozenset[str], language: str) -> Stance:
    at = next((n for n, word in enumerate(words) if word.senses & _NEGATIONS), None)
    if at is None or (len(words) == 1 and "no" in senses):
        return "asks"
    if "never" in senses:
        return "forbids"
    before = {*_SLIGHT, "no"} if language == "en" else {*_SLIGHT, "name", "it"}
    opens = all(word.senses & before and word.tokens[0] not in ("i", "we") for word in words[:at])
    orders = opens if lexicon.has_trait(language, "opens") else "subject" not in senses
    return "forbids" if orders and "dont" in words[at].senses else "denies"


def _names(words: list[Word], language: str) -> Iterator[Name]:
    within = False
    for word, following in zip(words, [*words[1:], _STOP], strict=True):
        inside = within or "inside" in following.senses
        if "name" in word.senses:
            yield from (Name(key, inside) for key in names.keys_written(word.tokens[0]))
        elif len(word.tokens) == 1 and not word.senses & {"article", "in", "it", "and", "all"}:
            # Of `the data loader`, only the loader is meant.
            if following.senses - {"part"} or language != "en":
                yield Name(f" {lexicon.singular(word.tokens[0].casefold())}", inside)
        within = "in" in word.senses or (within and not _verbs(word) and "or" not in word.senses)


def _share_verbs(own: list[Clause], heading: Clause | None, language: str) -> None:
    """A clause without a verb goes on from its neighbour: `delete a, b and c`."""
    last_first = lexicon.has_trait(language, "verb_last")
    ordered = own[::-1] if last_first else own
    leader = heading or next((clause for clause in ordered if clause.verbs), None)
    started = heading is not None
    for clause in ordered:
        if clause.verbs:
            if heading and heading.stance != "asks" and not heading.verbs:
                clause.stance = heading.stance
            elif started and leader and "or" in clause.words[0].senses:
                clause.stance = leader.stance if clause.stance == "asks" else clause.stance
            leader, started = clause, True
        elif leader and (clause.plain or (started and len(clause.words) <= 5) or leader is heading):
            clause.verbs = leader.verbs
            clause.stance = leader.stance if clause.stance == "asks" else clause.stance
            if started and leader.names and leader.names[-1].within and len(clause.words) <= 2:
                clause.names = [name._replace(within=True) for name in clause.names]
        if "except" in clause.words[0].senses and leader:
            clause.stance = "forbids" if leader.stance == "asks" else "asks"
    if any("if" in clause.senses for clause in own):
        for clause in own:
            clause.stance = "denies" if clause.stance == "forbids" else clause.stance


def _refers_back(clause: Clause) -> bool:
    """`delete it`, or in a language that drops the pronoun, the verb alone."""
    things = clause.senses & lexicon.senses_of("things") - {"file"}
    bare = all(_verbs(w) or w.senses & {*_SLIGHT, *_NEGATIONS, "it", "ends"} for w in clause.words)
    pronoun = any("it" in word.senses for word in clause.words[:4]) and not things
    return _own_verbs(clause) and (bare or (pronoun and clause.plain))
