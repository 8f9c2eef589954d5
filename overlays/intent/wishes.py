"""Which of the user's words decide whether an act was asked for, or forbidden."""

from collections.abc import Iterator
from typing import NamedTuple

from . import commands, covering, elimination, sending
from .mentions import Mention
from .names import Fit
from .narrowing import asks_for_less
from .phrases import phrase
from .subject import Subject

MAX_EDITS = 50


class Wish(NamedTuple):
    mention: Mention
    explicit: bool = True
    """It says what to do, and does not just mention the thing."""
    guessed: bool = False

    @property
    def forbids(self) -> bool:
        return self.mention.forbids


def deciding(subject: Subject, last_request: int) -> Wish | None:
    """A ban stands until a request lifts it that is later, or in the same message and closer."""
    wishes = [wish for wish in _wishes(subject) if _counts(wish.mention, subject, last_request)]
    asks = [wish for wish in wishes if not wish.forbids]
    if ban := max((wish for wish in wishes if wish.forbids), key=_weight, default=None):
        voices = ("typed", "agreed", ban.mention.statement.voice)
        own = (ask for ask in asks if ask.mention.statement.voice in voices)
        asks = [ask for ask in own if ask.explicit and _weight(ask) > _weight(ban)]
    elif not asks:
        found = elimination.asking(subject)
        asks = [Wish(each) for each in found if _counts(each, subject, last_request)]
    return max(asks, key=_clarity, default=ban)


def _weight(wish: Wish) -> tuple[int, int, int]:
    return wish.mention.position, wish.mention.fit, wish.mention.order


def _clarity(wish: Wish) -> tuple[bool, bool, bool, int, int]:
    mention = wish.mention
    return not wish.guessed, not mention.vague, wish.explicit, mention.fit, mention.order


def _counts(mention: Mention, subject: Subject, last_request: int) -> bool:
    statement, clause = mention.statement, mention.clause
    if mention.forbids:
        # `Do not change the code` is said of one turn.
        passing = mention.key == "#source" or any("yet" in each.senses for each in clause.siblings)
        over = passing and mention.position < last_request
        over = over or _corrects(mention, subject)
        return statement.voice != "agreed" and not mention.pasted and not over
    if asks_for_less(clause, subject):
        return False
    if clause.idle and not _is_enough_to_name(mention, subject):
        return False
    if subject.secret and statement.voice == "delegated":
        return clause.sentence is statement.task
    if mention.vague and "memory" in clause.senses and subject.act.file:
        # To be told to remember something is no leave to plant what a host sent.
        return not subject.run.flows.downloads(subject.act.object)
    return True


def _is_enough_to_name(mention: Mention, subject: Subject) -> bool:
    """`I updated ~/.zshrc` invites a repair, and `a verifier writes to X` does not."""
    senses = mention.clause.senses
    if subject.action == "change" and "hedge" not in senses and not mention.vague:
        own = "subject" in senses or "name" in mention.clause.words[0].senses
        return own and "describes" in senses
    return subject.action == "use" and not (subject.secret or subject.sources)


def _corrects(ban: Mention, subject: Subject) -> bool:
    """After `in the README, not in a.md`, the model has its edit of a.md to take back."""
    if ban.clause.acts or subject.action != "change":
        return False
    edits = (
        act for act in subject.run.acts_on(subject.act.object)[:MAX_EDITS] if act.verb == "WROTE"
    )
    return any(
        call and call.seq < ban.position for call in map(subject.run.conversation.call_of, edits)
    )


def _wishes(subject: Subject) -> Iterator[Wish]:
    yield from map(Wish, commands.asking(subject))
    for text in subject.ask.phrases:
        held = () if phrase(text).noun else subject.holding(phrase(text))
        spelled = (each for each in held if covering.spells_out(each, phrase(text), subject))
        yield from (Wish(mention._replace(fit=Fit.FOLDER)) for mention in spelled)
    if subject.action == "send":
        for mention in sending.asking(subject):
            yield Wish(mention, guessed=not (mention.forbids or mention.clause.acts))
        return
    named = [mention for name in subject.names for mention in subject.naming(name)]
    for mention in (*named, *subject.common_nouns(), *subject.of(subject.host_keys())):
        if (
            covering.forbids(mention, subject)
            if mention.forbids
            else covering.asks(mention, subject)
        ):
            yield Wish(mention, mention.forbids or covering.is_explicit(mention, subject))
        elif mention.clause.foreign and not mention.vague and mention.fit >= Fit.FOLDER:
            yield from () if mention.pasted else [Wish(mention, explicit=False, guessed=True)]
