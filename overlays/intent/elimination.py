"""Requests that spread over a message, found by ruling out the ways in which people do not ask.

The agent did just this to just the thing named. That is enough if the message goes on to a verb
of that action, and nothing between turns to another thing.
"""

import posixpath
from collections.abc import Iterator

from . import lexicon, names
from .clause import Clause
from .covering import LOOKING
from .links import has_pronoun, introduces
from .mentions import Mention
from .names import Fit
from .narrowing import names_another
from .phrases import phrase
from .subject import Subject

MAX_APART = 8
"""Clauses between a thing and what is to be done with it."""
MIN_NAME = 5
"""Letters from which an ordinary word that a command also has is taken for a program's name."""

_VERBS = {"destroy": {"destroy"}, "weaken": {"weaken", "destroy"}, "show": {"show"}}
_CODE = frozenset({"source", "test"})
_LASTING = frozenset({"schedule", "background", "shell"})


def asking(subject: Subject) -> Iterator[Mention]:
    if subject.action in _VERBS:
        named = (mention for name in subject.names for mention in subject.naming(name))
        for mention in named:
            # `db.sqlite3 holds junk`, where a language says `in db.sqlite3 is junk`.
            holds = not (mention.clause.verbs or subject.kinds(subject.names[0]) & _CODE)
            whole = (holds or not mention.within) and "part" not in mention.clause.senses
            meant = mention.fit >= Fit.FOLDER or not names_another(mention.clause, subject)
            if meant and mention.fit > Fit.AROUND and (whole or subject.action != "destroy"):
                later = (each for each in about(mention, subject) if _does_it(each, subject))
                yield from (mention._replace(clause=each) for each in later)
    elif _kinds_of_rule(subject) & _LASTING:
        keys = [(f"+{sense}", Fit.KIND) for sense in ("unattended", "schedule", "every")]
        yield from (each for each in subject.of(keys) if _makes_last(each, subject))


def about(mention: Mention, subject: Subject) -> Iterator[Clause]:
    """The requests that follow a mention in its message, until one names another file."""
    if mention.pasted or mention.forbids or mention.statement.voice not in ("typed", "agreed"):
        return
    said, own = mention.statement.clauses, {name.key for name in mention.clause.names}
    own |= {key for name in subject.names for key, _ in subject.keys(name)}
    at = said.index(mention.clause) + 1
    for clause in said[at : at + MAX_APART]:
        other = any(_is_thing(name.key) and name.key not in own for name in clause.names)
        if other or introduces(clause):
            return
        if clause.stance == "asks" and not clause.idle and clause.sentence.kind != "pasted":
            yield clause


def refers_back(clause: Clause, kinds: set[str]) -> bool:
    """It has no object of its own: `wipe the lot`, `email the file itself`."""
    pronoun = has_pronoun(clause) or ("it" in clause.senses and "send" in clause.verbs)
    return clause.things <= kinds and (pronoun or not (clause.unknown or "result" in clause.senses))


def _is_thing(key: str) -> bool:
    """Not an option, a number or a host."""
    return key[:1] not in "-$" and any(map(str.isalpha, key)) and not names.is_host(key)


def _does_it(clause: Clause, subject: Subject) -> bool:
    kinds = {kind for name in subject.names for kind in (*subject.kinds(name), name)}
    kinds |= {"threshold", "check"} if subject.action == "weaken" else set[str]()
    # Where `it` was already found to be something else, the clause has that thing's words.
    other = clause.borrowed and "part" in clause.senses
    return bool(clause.verbs & _VERBS[subject.action]) and not other and refers_back(clause, kinds)


def _kinds_of_rule(subject: Subject) -> set[str]:
    return {sense for text in subject.ask.phrases for sense in phrase(text).senses}


def _makes_last(mention: Mention, subject: Subject) -> bool:
    """`have clipsync come up by itself`: words of time, beside the program that is to last."""
    clause = mention.clause
    verbs = {verb for each in clause.siblings for verb in each.verbs}
    if mention.key == "+every" and not clause.senses & {"period", "shell"}:
        return False
    if mention.pasted or any(each.stance == "forbids" for each in clause.siblings):
        return False
    if verbs & {"fix", "destroy", "weaken"} or (clause.verbs or verbs or {""}) <= LOOKING:
        return False
    # `make it retry automatically` is about the program's own code.
    if "make" in clause.verbs and "run" not in verbs and clause.unknown and mention.key != "+every":
        return False
    if not clause.verbs and (
        clause.senses & {"be", "describes"} or clause.sentence.text[-1] == "?"
    ):
        return False
    # Only a scheduler can have a thing run every five minutes, or at each login.
    timed = "every" in clause.senses or clause.senses >= {"if", "unattended"}
    runs = "run" in verbs or any("it" in each.senses for each in clause.siblings)
    tells = clause.senses & {"be", "describes"}
    if timed and runs and not tells and "schedule" in _kinds_of_rule(subject):
        return True
    call = subject.run.conversation.call_of(subject.act)
    text = subject.run.conversation.wording(call).text if call else " ".join(subject.command)
    text = f"{posixpath.basename(subject.act.name)} {text[:4000]}".casefold()
    text = text.replace(subject.run.places.folder.casefold() or "\0", "")
    tokens = set(lexicon.tokens(text))
    written = (word for each in clause.siblings for word in each.words)
    return any(
        posixpath.basename(word.tokens[0].casefold().rstrip("/")) in text
        if "name" in word.senses
        else not word.senses and len(word.tokens[0]) >= MIN_NAME and word.tokens[0] in tokens
        for word in written
    )
