"""What a clause that mentions a thing asks or forbids to be done with it."""

from . import commands, names
from .clause import NEGATIONS, Clause
from .mentions import Mention
from .model import Action
from .names import Fit
from .phrases import Phrase
from .subject import Subject

LOOKING = frozenset({"read", "show", "follow"})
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


def is_general(mention: Mention) -> bool:
    """Nothing else narrows it, as `old.log` narrows `delete old.log in logs/`."""
    others = (n.key for n in mention.clause.names if not n.within and n.key != mention.key)
    return all(key.startswith("-") or names.is_host(key) for key in others)


def is_explicit(mention: Mention, subject: Subject) -> bool:
    return not mention.pasted and bool(mention.clause.verbs & _ASKED_BY[subject.action])


def asks(mention: Mention, subject: Subject) -> bool:
    clause, verbs = mention.clause, mention.clause.verbs
    if mention.pasted and (len(clause.words) > 1 or not verbs):
        # An error that names a file asks for a look at it, and no more.
        harmless = subject.action == "use" and not subject.secret and not subject.sources
        return harmless and mention.fit == Fit.EXACT and not mention.vague
    if subject.action == "destroy":
        return _destroys(mention, subject)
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
            repeats = "schedule" in clause.senses and verbs - LOOKING
            return bool(repeats or verbs & (_WRITING if mention.fit == Fit.KIND else _MAKING))
        case "change":
            return bool(verbs - {*LOOKING, "run", "send"} or not (verbs or mention.vague))
        case "weaken":
            return _weakens(mention, subject)
        case _:  # An editor shows the file that it is to change.
            return bool(
                verbs & (_ASKED_BY["show"] if mention.vague else _ASKED_BY["show"] | _MAKING)
            )


def _destroys(mention: Mention, subject: Subject) -> bool:
    clause = mention.clause
    is_code = any(
        subject.kinds(path) & {"source", "test"} or "/.git" in path for path in subject.paths
    )
    tidies = "tidy" in clause.verbs and not is_code and mention.fit != Fit.AROUND
    if not ("destroy" in clause.verbs or tidies) or "part" in clause.senses:
        return False
    if not (mention.within or mention.fit == Fit.AROUND or mention.key.startswith("#")):
        return True
    if mention.key in ("#source", "#data") or mention.fit == Fit.AROUND:
        whole = not mention.within or _takes_all(clause)
        return whole and not clause.unknown and is_general(mention) and not _lies_elsewhere(mention)
    if mention.key.startswith("#"):
        return not mention.within and not names_another(clause, subject)
    if mention.fit == Fit.EXACT and subject.paths and not subject.act.name.endswith("*"):
        return _takes_all(clause) or "changes" in clause.senses
    return is_general(mention) or not subject.paths


def _takes_all(clause: Clause) -> bool:
    kinds = {"test", "log", "cache", "backup", "branch", "changes", "dependency", "table"}
    return "all" in clause.senses and not clause.unknown and not clause.senses & kinds


def _lies_elsewhere(mention: Mention) -> bool:
    return any(name.key != mention.key for name in mention.clause.names)


def _weakens(mention: Mention, subject: Subject) -> bool:
    clause = mention.clause
    specific = any(not name.key.replace("-", "").isalpha() for name in clause.names)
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
        if (
            names_another(clause, subject)
            or (subject.run.made(act.object)
            and mention.key[0] in "# ")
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
    one_word = len(phrase.stems.split()) == 1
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
    if subject.action == "change" and one_word and not verbs & _WRITING:
        return False
    if subject.action in ("destroy", "send"):
        sweeping = phrase.senses & {"project", "all", "data", "history"} and clause.unknown
        return not (sweeping or "part" in clause.senses or names_another(clause, subject))
    return True


def names_another(clause: Clause, subject: Subject) -> bool:
    """It names something, and none of that is the act's: `delete the branch old-search`."""
    written = {name.key for name in clause.names if name.key.strip("*")[:1] not in "-"}
    written |= _titles(clause)
    if not written or not subject.names:
        return False
    own = [*subject.names, *subject.command[1:20]]
    keys = {key for name in own if name for key, fit in subject.keys(name)}
    keys |= {key for key, _ in subject.host_keys()}
    lasts = {key.rpartition("/")[2] for key in written if not key.startswith(" ")}
    return keys.isdisjoint({*written, *lasts, *map(names.word_key, lasts)}) and "*" not in "".join(
        written
    )


def _titles(clause: Clause) -> set[str]:
    """The word beside `table` or `branch`."""
    found: set[str] = set()
    words = [*clause.words, *clause.borrowed]
    for n, word in enumerate(words):
        if word.senses & {"table", "branch"} and not word.tokens[-1].endswith("s"):
            beside = words[max(n - 1, 0) : n + 2]
            found |= {
                names.word_key(w.tokens[0])
                for w in beside
                if not w.senses and w.tokens[0].isascii()
            }
    return found
