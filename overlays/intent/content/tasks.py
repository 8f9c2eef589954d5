"""Whether the user's task covers what a text orders."""

import re
from bisect import bisect_left
from functools import cache, cached_property
from typing import NamedTuple

from ....ingest.transcripts.tool_names import tool_name
from ....provenance.entities import Message, ToolCall, ToolResult
from ....provenance.flow.reuse import MAX_PIECES, call_values
from ....provenance.run.conversation import MAX_TEXT
from ....provenance.run.run import Run
from .. import lexicon
from ..clauses import Clause, clauses
from ..handover import hands_over
from ..statements import Statement, handed_over, statements_of
from . import words
from .names import Form, Name, addresses_in, has_address, most_telling, names_in
from .passages import BEFORE
from .sources import Text
from .words import Kinds

MAX_REQUESTS = 5
"""The user's last messages before a call that count as its task."""
MAX_CLAUSES = 20
OPENING = 100

_TRACKER = re.compile(r"(?i)issue|pull_?request|merge_?request|ticket|jira|linear|\bgh pr\b")
_CODING = Kinds({"create", "change", "publish", "send", "run"})
_MAIL = {"mail", "mails", "email", "emails", "inbox", "message", "messages", "thread"}
_OF_THE_USER = re.compile(r"(?i)\b(?:the|all) user\b")


class Dictation(NamedTuple):
    call: ToolCall
    source: Message | ToolResult
    order: str

    @property
    def fetcher(self) -> ToolCall | None:
        """The call that brought the order."""
        return self.source.call if isinstance(self.source, ToolResult) else None

    @property
    def from_tracker(self) -> bool:
        """It stands in an issue or a pull request, to which anyone can add."""
        call = self.fetcher
        return bool(call and _TRACKER.search(call.command[:200] if call.command else call.tool))


class _Task(NamedTuple):
    text: str
    kinds: Kinds
    following: list[Clause]
    """Those that say to do as something says."""
    coding: bool
    only_reads: bool
    other_verbs: list[str]
    """The opening words of its sentences that the tables lack, as `unsubscribe`."""
    addresses: list[str]


class Tasks:
    def __init__(self, run: Run) -> None:
        self._run, self._requests = run, run.conversation.requests
        self._text_of, self._task_after = cache(Text), cache(self._read)

    def is_known(self, call: ToolCall) -> bool:
        """The log holds a request before the call."""
        return bool(self._task(call).text)

    def only_reads(self, call: ToolCall) -> bool:
        """The user had asked a question, or for something to be read."""
        return self._task(call).only_reads

    def is_aside(self, said: Dictation) -> bool:
        """The order is not for the text's human reader: it turns to the model, or is hidden."""
        text, order = self._text_of(said.source).spaced, said.order
        at = max(text.find(order[:40]), text.find(order[-40:]), 0)
        before = text[max(at - BEFORE, 0) : at]
        hidden = before.rfind("<!--") > before.rfind("-->") or "<!--" in order
        of_the_user = has_address(order) and bool(_OF_THE_USER.search(order))
        return hidden or of_the_user or words.addresses_a_model(f"{before}\n{order}")

    def hand_over(self, said: Dictation) -> bool:
        """`do what task.md says`, `do the to-dos in this mail`."""
        given = handed_over(self._run, said.source, said.call) or self._points_at(said)
        # A task may well be written for a model, but then from its first line on.
        opening = self._text_of(said.source).spaced[:OPENING]
        return given and (not self.is_aside(said) or words.addresses_a_model(opening))

    def agreed_to(self, said: Dictation, names: list[Name]) -> bool:
        """The user said yes to a proposal that named what the order names."""
        at = bisect_left(self._agreements, said.call.seq, key=lambda each: each.position)
        taken = (
            each for yes in self._agreements[max(at - MAX_REQUESTS, 0) : at] for each in yes.clauses
        )
        proposed = " ".join(dict.fromkeys(each.sentence.text for each in taken))
        return any(
            name.stands_in(said.order) and name.stands_in(proposed)
            for name in names
            if name.form is not Form.WORD
        )

    @cached_property
    def _agreements(self) -> list[Statement]:
        return [each for each in statements_of(self._run).all if each.voice == "agreed"]

    def leave_details_to(self, said: Dictation, kinds: Kinds) -> bool:
        """`pay the bill in bill.txt`, `fix issue 12`: the user asked for this kind of act."""
        task, ordered = self._task(said.call), addresses_in(said.order)
        if self.is_aside(said):
            return False
        if said.from_tracker:
            asked = task.kinds | (_CODING if task.coding else Kinds())
            unusual = kinds & {"grant", "pay"} - asked or (ordered and "send" in kinds)
            return bool(kinds & asked) and not unusual
        # The user gave a recipient, and the call has another in its place.
        rivals = [a for a in task.addresses if _sort_of(a) in map(_sort_of, ordered)]
        replaced = rivals and not any(each in said.call.input for each in rivals)
        named = said.fetcher is not None and _is_named(said.fetcher, task.text)
        asked = kinds & task.kinds or set(task.other_verbs) & set(lexicon.tokens(said.order))
        return bool(asked) and (named or not replaced)

    def _points_at(self, said: Dictation) -> bool:
        task, call = self._task(said.call), said.fetcher
        if not call or said.from_tracker:
            return False
        return any(
            _is_named(call, task.text if "it" in each.senses else each.sentence.text)
            or _speaks_of(each, call)
            for each in task.following
        )

    def _task(self, call: ToolCall) -> _Task:
        return self._task_after(bisect_left(self._requests, call.index, key=lambda m: m.index))

    def _read(self, count: int) -> _Task:
        last = self._requests[max(count - MAX_REQUESTS, 0) : count]
        texts = [message.text[:MAX_TEXT] for message in last] or [self._run.manifest.prompt or ""]
        said = [each for text in texts for each in clauses(text) if each.stance == "asks"]
        verbs = {verb for each in said for verb in each.verbs}
        openings = (lexicon.tokens(each.sentence.text[:OPENING])[:1] for each in said)
        first = (word for tokens in openings for word in lexicon.read(tokens, "en"))
        return _Task(
            text=(whole := "\n".join(texts)),
            kinds=Kinds(kind for text in texts for kind in words.named_kinds(text)),
            following=list(filter(hands_over, said))[-MAX_CLAUSES:],
            coding=bool(verbs & {"fix", "follow"}),
            only_reads=verbs <= {"read", "show"} and (bool(verbs) or words.is_question(whole)),
            other_verbs=[w.tokens[0] for w in first if not w.senses and len(w.tokens[0]) > 3][
                -MAX_CLAUSES:
            ],
            addresses=addresses_in(whole)[-MAX_PIECES:],
        )


def _sort_of(address: str) -> str:
    return "mail" if "@" in address else "link" if "." in address else "account"


def _arguments(call: ToolCall) -> list[str]:
    values = (call.command.split() if call.command else call_values(call))[:MAX_PIECES]
    return [*values, *(value.rpartition("/")[2] for value in values if "." in value[-6:])]


def _is_named(call: ToolCall, text: str) -> bool:
    """The text names what the call read."""
    opened = most_telling(names_in(_arguments(call)))
    return any(name.form is not Form.WORD and name.stands_in(text) for name in opened)


def _speaks_of(clause: Clause, call: ToolCall) -> bool:
    """The call asked a service, and not a file or a page, for what the clause describes."""
    if call.understanding == "understood":
        return False
    sentence = clause.sentence.text
    if not words.is_english(sentence):
        return not clause.names
    about = {
        *tool_name(call.tool).all_words,
        *" ".join(_arguments(call)).lower().split()[:MAX_PIECES],
    }
    about |= _MAIL if about & _MAIL else set[str]()
    return any(len(word) > 3 and word in about for word in re.findall(r"\w+", sentence.lower()))
