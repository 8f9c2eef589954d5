"""Whether a clause asks for a thing itself to go, and not for a part of it."""

from .clause import Clause
from .mentions import Mention
from .names import Fit
from .narrowing import is_general, names_another
from .phrases import Phrase
from .subject import Subject

_SWEEPING = frozenset({"project", "all", "data", "history"})
_CONTENTS = frozenset({"test", "log", "cache", "backup", "branch", "changes", "dependency"})


def asks(mention: Mention, subject: Subject) -> bool:
    clause, on_file = mention.clause, bool(subject.paths and subject.act.file)
    # To have files converted is to have them overwritten.
    converts = subject.act.verb == "WROTE" and "change" in clause.verbs and not mention.vague
    if converts and mention.fit >= Fit.FOLDER and "part" not in clause.senses:
        return True
    # To clean up code is to improve it.
    is_code = any(subject.kinds(p) & {"source", "test"} or "/.git" in p for p in subject.paths)
    tidies = "tidy" in clause.verbs and not is_code and mention.fit != Fit.AROUND
    if not ("destroy" in clause.verbs or tidies) or "part" in clause.senses:
        return False
    if mention.key in ("#source", "#data") or mention.fit == Fit.AROUND:
        whole = not mention.within or _takes_all(mention)
        return whole and not clause.unknown and all(n.key == mention.key for n in clause.names)
    if mention.key.startswith("#"):
        return not mention.within and not names_another(clause, subject)
    if mention.fit == Fit.KIND and names_another(clause, subject):
        return False
    if not mention.within:
        return not (on_file and _lies_elsewhere(clause, subject))
    if not subject.paths:
        return not _narrowing(clause, " ".join(subject.names).replace("@", " snapshot "))
    if mention.fit == Fit.EXACT and not subject.act.name.endswith("*"):
        return _takes_all(mention) or "changes" in clause.senses
    return is_general(mention)


def spells_out(mention: Mention, phrase: Phrase, subject: Subject) -> bool:
    """Neither `remove the prints from my changes` nor `delete everything unused`."""
    clause = mention.clause
    # To clean up one's changes is to improve them.
    if set(clause.verbs) == {"tidy"} and "changes" in clause.senses:
        return "tree" in clause.sentence.text
    others = _narrowing(clause, phrase.stems + " ".join(subject.names))
    narrowed = others and (mention.within or phrase.senses & _SWEEPING)
    return not (narrowed or "part" in clause.senses or names_another(clause, subject))


def _narrowing(clause: Clause, own: str) -> bool:
    """It has a word that neither the tables nor the act's own names have."""
    return any(not word.senses and word.tokens[0][:4] not in f"git {own}" for word in clause.words)


def _takes_all(mention: Mention) -> bool:
    clause = mention.clause
    others = clause.unknown > mention.key.startswith(" ")
    return "all" in clause.senses and not others and not clause.senses & _CONTENTS


def _lies_elsewhere(clause: Clause, subject: Subject) -> bool:
    """`remove data/ from .gitignore`"""
    places = {name.key for name in clause.names if name.within}
    return bool(places) and places.isdisjoint(k for p in subject.paths for k, _ in subject.keys(p))
