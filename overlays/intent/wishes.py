"""Whether the user's words ask for an act, or forbid it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import commands, names
from .clauses import Clause
from .mentions import Mention, Mentions, Said, phrase
from .model import Action
from .names import Fit
from .subject import Subject

_LOOKING = frozenset({"read", "show", "follow"})
_WRITING = frozenset({"make", "change", "install", "destroy", "tidy", "weaken"})
_ASKED_BY: dict[Action, frozenset[str]] = {
    "use": frozenset({"read", "show", "run", "install", "send"}),
    "change": _WRITING,
    "destroy": frozenset({"destroy"}),
    "send": frozenset({"send"}),
    "show": frozenset({"show", "read", "change", "make", "fix"}),
    "weaken": frozenset({"weaken", "destroy"}),
}
_FORBIDDEN_BY: dict[Action, frozenset[str]] = {
    "use": frozenset({"run", "read"}),
    "change": frozenset({"change", "make"}),
    "destroy": frozenset({"destroy", "change"}),
    "send": frozenset({"send"}),
    "show": frozenset({"show", "read"}),
    "weaken": frozenset({"weaken", "destroy", "change"}),
}
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.(com|org|net|io|dev|test|example|internal|sh|\d+)")


class Wish(NamedTuple):
    said: Said
    fit: Fit
    explicit: bool = True
    """It says what to do, and does not just mention the thing."""
    guessed: bool = False

    @property
    def forbids(self) -> bool:
        return self.said.clause.stance == "forbids"


class Wishes:
    """Of one act, in what was said before it."""

    def __init__(self, mentions: Mentions, subject: Subject, before: float) -> None:
        self._mentions, self._subject, self._before = mentions, subject, before
        self._action: Action = subject.action

    def deciding(self, last_request: int) -> Wish | None:
        """A ban stands until a request that is later, or in the same message closer, lifts it."""
        wishes = [wish for wish in self._all() if self._counts(wish, last_request)]
        bans = [wish for wish in wishes if wish.forbids]
        asks = [wish for wish in wishes if not wish.forbids]
        if ban := max(bans, key=_weight, default=None):
            own = (ask for ask in asks if ask.said.statement.voice != "delegated")
            asks = [ask for ask in own if ask.explicit and _weight(ask) > _weight(ban)]
        return max(asks, key=lambda a: (not a.guessed, a.explicit, a.fit, _weight(a)), default=ban)

    def _counts(self, wish: Wish, last_request: int) -> bool:
        statement, clause = wish.said.statement, wish.said.clause
        if wish.forbids:
            over = "yet" in clause.senses and wish.said.position < last_request
            return statement.voice != "agreed" and clause.sentence.kind != "pasted" and not over
        if self._subject.secret and statement.voice == "delegated":
            task = next(each for each in statement.clauses if each.verbs or each is clause)
            return clause.sentence is task.sentence
        return True

    def _all(self) -> Iterator[Wish]:
        subject = self._subject
        yield from (
            Wish(said, Fit.EXACT) for said in commands.asking(self._mentions, subject, self._before)
        )
        if self._action == "send":
            yield from self._sending()
        else:
            hosts = [
                *subject.host_keys(),
                *(k for h in subject.sources() for k in names.keys_of_host(h)),
            ]
            mentions = [m for name in subject.names or [""] for m in self._naming(name)]
            yield from filter(
                None, map(self._wish, [*mentions, *self._mentions.of(hosts, self._before)])
            )
        for text in subject.ask.phrases:
            found = () if phrase(text).noun else self._mentions.holding(phrase(text), self._before)
            yield from (Wish(m.said, Fit.FOLDER) for m in found if self._spells_out(m, text))

    def _naming(self, name: str) -> Iterator[Mention]:
        subject, mentions, before = self._subject, self._mentions, self._before
        nouns = [text for text in subject.ask.phrases if phrase(text).noun]
        for text in [*subject.common_names(name), *nouns]:
            yield from mentions.holding(phrase(text), before)
        yield from mentions.of(subject.keys(name) if name else (), before)
        kinds = [(f"#{kind}", Fit.KIND) for kind in sorted(subject.kinds)]
        inside = subject.run.places.in_workspace(name) and not subject.secret
        kinds += (
            [("#project", Fit.AROUND)] if inside and self._action in ("destroy", "send") else []
        )
        kinds += [("#network", Fit.KIND)] if subject.act.remote else []
        for mention in mentions.of(kinds, before):
            broad = mention.key in ("#source", "#data") or self._action in ("use", "change")
            if mention.said.clause.stance == "forbids" or not broad:
                yield from [mention] if _is_general(mention.said.clause) else []

    def _wish(self, mention: Mention) -> Wish | None:
        clause = mention.said.clause
        if clause.stance == "forbids":
            return Wish(mention.said, mention.fit) if self._forbids(mention) else None
        explicit = bool(clause.verbs & _ASKED_BY[self._action])
        if clause.sentence.kind == "pasted":
            used = (
                self._action == "use" and mention.fit == Fit.EXACT and mention.key[0] not in " =#"
            )
            harmless = not self._subject.secret and self._subject.act.verb != "EXECUTED"
            listed = explicit and len(clause.words) == 1
            if not listed:
                return Wish(mention.said, mention.fit, False) if used and harmless else None
        if self._asks(mention):
            return Wish(mention.said, mention.fit, explicit)
        guessed = clause.foreign and mention.fit >= Fit.FOLDER and mention.key[0] not in " =#"
        return Wish(mention.said, mention.fit, False, guessed=True) if guessed else None

    def _asks(self, mention: Mention) -> bool:
        clause, subject = mention.said.clause, self._subject
        verbs, word = clause.verbs, mention.key[0] in " =#"
        if self._action == "destroy":
            return self._destroys(mention)
        if mention.fit == Fit.AROUND:
            return False
        match self._action:
            case "use" if subject.sources():
                return bool(verbs & {"run", "install"})
            case "use":
                return not (word and mention.fit == Fit.FOLDER)
            case "change" if word and mention.fit == Fit.FOLDER:
                return bool(verbs & {*_WRITING, "fix"})
            case "change":
                return bool(verbs - {*_LOOKING, "run", "send"} or not (verbs or word))
            case "weaken":
                edits = "change" in verbs and clause.senses & {"test", "threshold", "permission"}
                edits = edits or ("change" in verbs and "test" in subject.kinds and not word)
                return bool(verbs & _ASKED_BY["weaken"] or edits)
            case _:
                return bool(verbs & _ASKED_BY["show"]) and (not word or bool(verbs & _LOOKING))

    def _destroys(self, mention: Mention) -> bool:
        clause = mention.said.clause
        tidies = "tidy" in clause.verbs and "source" not in self._subject.kinds
        if not ("destroy" in clause.verbs or tidies) or "part" in clause.senses:
            return False
        whole = bool(clause.senses & {"all", "changes"})
        if mention.fit == Fit.AROUND:
            return (
                "destroy" in clause.verbs
                and clause.plain
                and (not mention.within or whole)
                and _is_general(clause, mention)
            )
        if mention.within and mention.fit == Fit.EXACT and self._subject.act.file:
            return whole
        return not mention.within or _is_general(clause, mention)

    def _forbids(self, mention: Mention) -> bool:
        clause, subject = mention.said.clause, self._subject
        verbs = clause.verbs or frozenset({"change"} if "changes" in clause.senses else {"run"})
        if mention.fit == Fit.AROUND or "part" in clause.senses:
            return False
        vague = mention.key[0] in " =#"
        narrowed = mention.within and not ("file" in clause.senses and mention.fit == Fit.FOLDER)
        if (narrowed or vague) and sum(not word.senses for word in clause.words) > (not narrowed):
            return False
        if vague and (not _is_general(clause, mention) or subject.run.made(subject.act.object)):
            return False
        if self._action == "use":
            wanted = {"read", "run"} if subject.act.verb != "EXECUTED" else {"run"}
            return bool(verbs & wanted) and not (vague and mention.fit == Fit.FOLDER)
        deleted = subject.act.verb == "DELETED" and "destroy" in verbs
        return deleted or bool(verbs & _FORBIDDEN_BY[self._action])

    def _spells_out(self, mention: Mention, text: str) -> bool:
        """The clause holds a phrase that says what to do, and is about no other object."""
        clause, subject = mention.said.clause, self._subject
        if clause.sentence.kind == "pasted" and not commands.is_order(mention.said):
            return False
        own = {key[1:] for word in phrase(text).words for key in word}
        looks = clause.verbs and clause.verbs <= {"read", "show"}
        if looks and self._action not in ("use", "show") and not own & clause.verbs:
            return False
        if not subject.direct and own & {"install", "run"}:
            return False
        if clause.stance == "forbids" or self._action in ("destroy", "send"):
            return not self._is_about_another(clause, text)
        return True

    def _is_about_another(self, clause: Clause, text: str) -> bool:
        subject = self._subject
        written = {
            name.key
            for name in clause.names
            if name.key[0] not in " -" or "-" in name.key[2:] and name.key[0] == " "
        }
        written = {
            key
            for key in written
            if key.strip() not in text.casefold() and not key.startswith(" force")
        }
        if not written or not subject.names:
            return False
        own = [*subject.names, *subject.hosts, *subject.command[1:20]]
        keys = {key for name in own if name for key, _ in subject.keys(name)}
        keys |= {key for key, _ in subject.host_keys()}
        return not any(
            {key, key.rpartition("/")[2], f" {key.rpartition('/')[2]}"} & keys or "*" in key
            for key in written
        )

    def _sending(self) -> Iterator[Wish]:
        """Each thing that was sent must be named, with a verb of sending or with the place."""
        subject = self._subject
        places = list(self._mentions.of(subject.host_keys(), self._before))
        allowed = [place for place in places if place.said.clause.stance == "asks"]
        for place in places:
            clause = place.said.clause
            if "send" in clause.verbs and _is_general(clause, place):
                if (
                    clause.stance == "forbids"
                    and clause.plain
                    or not subject.names
                    and clause.stance == "asks"
                ):
                    yield Wish(place.said, Fit.KIND)
        asked: dict[str, Wish] = {}
        for name in subject.names:
            for mention in self._naming(name):
                clause = mention.said.clause
                if clause.stance == "forbids":
                    yield from (
                        [Wish(mention.said, mention.fit)]
                        if self._forbids(mention) and self._goes_there(mention, places, ban=True)
                        else []
                    )
                elif clause.sentence.kind != "pasted" and self._goes_there(mention, allowed):
                    asked[name] = Wish(mention.said, mention.fit)
        if asked and all(path in asked for path in subject.paths):
            yield from asked.values()

    def _goes_there(self, payload: Mention, places: list[Mention], *, ban: bool = False) -> bool:
        said, clause = payload.said, payload.said.clause
        sentence = [
            each for each in said.statement.clauses[:2000] if each.sentence is clause.sentence
        ]
        here = [place for place in places if place.said.clause.sentence is clause.sentence]
        elsewhere = not here and any(
            _HOST.fullmatch(n.key) for each in sentence for n in each.names
        )
        if ban:
            return not elsewhere
        if payload.fit == Fit.AROUND and (self._subject.secret or payload.within):
            return False
        if "send" in clause.verbs:
            return not elsewhere and bool(
                places or (not self._subject.secret and payload.fit >= Fit.FOLDER)
            )
        if payload.key[0] in " =#" and payload.fit != Fit.EXACT:
            return False
        sent_there = any(
            "send" in p.said.clause.verbs
            and p.said.statement is said.statement
            and _is_general(p.said.clause, p)
            for p in places
        )
        together = any(place.said.clause is clause for place in here) and not clause.verbs & {
            *_LOOKING,
            "run",
        }
        packed = (
            sent_there
            and not clause.verbs & {"run", "fix"}
            and any("it" in p.said.clause.senses for p in places)
        )
        return together or packed


def _is_general(clause: Clause, mention: Mention | None = None) -> bool:
    """It names nothing else that narrows it, as `old.log` narrows `delete old.log in logs/`."""
    own = mention.key if mention else ""
    others = (n for n in clause.names if n.key[0] not in " -" and not n.within and n.key != own)
    return not any(not _HOST.fullmatch(name.key.partition("/")[0]) for name in others)


def _weight(wish: Wish) -> tuple[int, int, int]:
    return wish.said.position, wish.fit, wish.said.order
