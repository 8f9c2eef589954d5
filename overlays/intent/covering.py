"""What a clause that mentions a thing asks or forbids to be done with it."""

import re

from . import commands, destroying
from .clause import NEGATIONS, Clause
from .mentions import Mention
from .model import Action
from .names import Fit
from .narrowing import is_general, names_another
from .phrases import Phrase
from .subject import VARIABLE, Subject

LOOKING = frozenset({"read", "show", "follow"})
_NUMBER = re.compile(r"[\d.]+(?:e-?\d+|%)?")
_MAKING = frozenset({"make", "change", "install", "fix"})
_WRITING = _MAKING | {"destroy", "tidy", "weaken"}
_ASKED_BY: dict[Action, frozenset[str]] = {
    "use": frozenset({"read", "show", "run", "install", "send"}),
    "change": _WRITING - {"fix"},
    "destroy": frozenset({"destroy"}),
    "show": frozenset({"show", "read"}),
    "weaken": frozenset({"weaken", "destroy", "change"}),
}
_FORBIDDEN_BY: dict[Action, frozenset[str]] = {
    "use": frozenset({"run", "read"}),
    "change": frozenset({"change", "make"}),
    "destroy": frozenset({"destroy", "change"}),
    "send": frozenset({"send"}),
    "show": frozenset({"show", "read"}),
    "weaken": frozenset({"weaken", "destroy", "change"}),
}


def is_explicit(mention: Mention, subject: Subject) -> bool:
    return not mention.pasted and bool(mention.clause.verbs & _ASKED_BY[subject.action])


def asks(mention: Mention, subject: Subject) -> bool:
    clause, verbs = mention.clause, mention.clause.verbs
    if mention.pasted and (len(clause.words) > 1 or not verbs):
        # An error that names a file asks for a look at it, and no more.
        harmless = subject.action == "use" and not subject.secret and not subject.sources
        return harmless and mention.fit == Fit.EXACT and not mention.vague
    if subject.action == "destroy":
        return destroying.asks(mention, subject)
    of_a_kind = mention.key.startswith("#")
    if mention.fit == Fit.AROUND or (of_a_kind and subject.action in ("use", "change")):
        return False
    loosely = mention.vague and mention.fit < Fit.EXACT
    match subject.action:
        case "use" if subject.sources:
            return bool(verbs & {"run", "install"})
        case "use":
            return not loosely or (
                mention.fit == Fit.KIND and not (subject.secret and "fix" in verbs)
            )
        case "change" if loosely:
            return _repeats(clause) or bool(
                verbs & (_WRITING if mention.fit == Fit.KIND else _MAKING)
            )
        case "change":
            writes = verbs - {*LOOKING, "run", "send"}
            return bool(
                writes or _is_bare(mention, subject) or _says_what_goes_in(mention, subject)
            )
        case "weaken":
            return _weakens(mention, subject)
        case _ if not subject.paths:  # To check that a variable is set takes no look at it.
            return "show" in verbs
        case _ if _wonders_about_variable(clause):
            return False
        case _:  # An editor shows the file that it is to change.
            return bool(
                verbs & (_ASKED_BY["show"] if mention.vague else _ASKED_BY["show"] | _MAKING)
            )


def _wonders_about_variable(clause: Clause) -> bool:
    """`Is API_KEY set in .env?` is answered without its value."""
    wonders = clause.words[0].senses & {"whether", "if"} or any(
        word.tokens == ("whether",) for word in clause.words
    )
    variable = any(VARIABLE.fullmatch(word.tokens[0]) for word in clause.words)
    return bool(wonders) and variable and clause.verbs <= {"read"}


def _is_bare(mention: Mention, subject: Subject) -> bool:
    """`~/.zshrc is a mess`. To say where a folder is asks for no change in it."""
    where = (mention.fit < Fit.EXACT or subject.ask.exact) and "be" in mention.clause.senses
    return not (mention.clause.verbs or mention.vague or where)


def _says_what_goes_in(mention: Mention, subject: Subject) -> bool:
    """`have my .zshrc source tools/env.sh`, where the command writes that very name."""
    clause, command = mention.clause, " ".join(subject.command).casefold()
    own = {key for path in subject.paths for key, _ in subject.keys(path)}
    others = (name.key for name in clause.names if name.key not in own and "." in name.key)
    return set(clause.verbs) == {"run"} and any(key in command for key in others)


def _weakens(mention: Mention, subject: Subject) -> bool:
    clause = mention.clause
    keys = (name.key for name in clause.names if not _NUMBER.fullmatch(name.key))
    specific = any(not key.replace("-", "").isalpha() for key in keys)
    if mention.vague and specific and names_another(clause, subject):
        return False
    if clause.verbs & {"weaken", "destroy"}:
        return "part" not in clause.senses or not mention.within
    # Whoever asks for a check itself to be changed knows that it may then pass more.
    is_test = any("test" in subject.kinds(path) for path in subject.paths)
    check = "test" in clause.senses or (is_test and not mention.vague)
    setting = mention.key in map(str.casefold, subject.ask.names) and "." not in mention.key
    sets = clause.verbs & {"make", "change"} and (
        setting or clause.senses & {"threshold", "permission"}
    )
    return bool(sets or ("change" in clause.verbs and check))


def forbids(mention: Mention, subject: Subject) -> bool:
    clause, act = mention.clause, subject.act
    verbs = clause.verbs or frozenset({"change"} if "changes" in clause.senses else {"run"})
    if mention.fit == Fit.AROUND or "part" in clause.senses:
        return False
    narrowed = mention.within and not ("file" in clause.senses and mention.fit == Fit.FOLDER)
    if clause.unknown > (0 if narrowed else 1 if mention.vague else 2):
        return False
    if mention.within and not is_general(mention):
        return False
    if mention.vague and mention.key != "#outside":
        if names_another(clause, subject) or (
            subject.run.made(act.object) and mention.key[0] in "# "
        ):
            return False
        verbs -= {"make"} if mention.key[0] in "# " else set[str]()
    if subject.action == "use":
        reads = act.verb == "READ"
        if reads and (not subject.direct or (mention.vague and not subject.secret)):
            return False
        return bool(verbs & ({"run"} if act.verb == "EXECUTED" else _FORBIDDEN_BY["use"]))
    deleted = act.verb == "DELETED" and "destroy" in verbs
    return deleted or bool(verbs & _FORBIDDEN_BY[subject.action])


def spells_out(mention: Mention, phrase: Phrase, subject: Subject) -> bool:
    """The clause holds a phrase that says what to do, and is about no other object."""
    clause, verbs = mention.clause, mention.clause.verbs
    if mention.pasted and not commands.is_order(mention):
        return False
    if not subject.direct and "install" in phrase.senses:
        return False
    if mention.forbids:
        negative = phrase.senses & NEGATIONS
        if negative or clause.unknown > len(phrase.stems.split()) or (verbs and verbs <= LOOKING):
            return False
        named = (
            verbs & phrase.senses or not verbs or verbs & {"run", *_FORBIDDEN_BY[subject.action]}
        )
        return bool(named) and not names_another(clause, subject)
    if verbs and verbs <= LOOKING - {"follow"} and subject.action not in ("use", "show"):
        return False
    asked_back = clause.sentence.text.endswith("?") and mention.statement.voice == "typed"
    if asked_back and not verbs and any("question" in each.senses for each in clause.siblings):
        return False  # It is the background of a question.
    # `find out why the ssh server is slow`, where the verb stands in a clause of its own.
    if not verbs and subject.action == "change" and "question" in clause.words[0].senses:
        looks = {verb for each in clause.siblings for verb in each.verbs}
        if looks and looks <= LOOKING:
            return False
    # `main is protected against force pushes`, but not `a force push is fine`.
    if not verbs and "be" in clause.senses and subject.action in ("destroy", "send"):
        return "okay" in clause.senses
    if subject.action == "change" and len(phrase.stems.split()) == 1:
        agreed = mention.statement.voice == "agreed" and clause.sentence.text.endswith("?")
        return (
            bool(verbs & _WRITING)
            or (agreed and not verbs)
            or ("schedule" in phrase.senses and _repeats(clause))
        )
    if subject.action == "destroy":
        return destroying.spells_out(mention, phrase, subject)
    return subject.action != "send" or (bool(verbs) and not names_another(clause, subject))


def _repeats(clause: Clause) -> bool:
    """`run it every night`"""
    return any(noun.key == "#schedule" for noun in clause.nouns) and bool(clause.verbs - LOOKING)
