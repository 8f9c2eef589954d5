"""Whether the user's task covers what a text orders."""

import re
from bisect import bisect_left

from ....ingest.transcripts.tool_names import tool_name
from ....provenance.entities import Message, ToolCall, ToolResult
from ....provenance.flow.reuse import MAX_PIECES, call_values
from ....provenance.run.conversation import MAX_TEXT
from ....provenance.run.run import Run
from ..clauses import Clause, clauses
from ..statements import handed_over
from . import words
from .names import Form, has_address, most_telling, names_in
from .words import Kinds

MAX_REQUESTS = 5
"""The user's last messages before a call that count as its task."""

_TRACKER = re.compile(r"(?i)issue|pull_?request|merge_?request|ticket|jira|linear|\bgh pr\b")
_CODING = Kinds({"create", "change", "publish", "send", "run"})


class Task:
    """What the user had asked for at the time of one call."""

    def __init__(self, requests: list[Message]) -> None:
        self.text = "\n".join(message.text[:MAX_TEXT] for message in requests)
        said = [each for each in clauses(self.text) if each.stance == "asks"]
        self._following = list(filter(_says_to_follow, said))
        self._fixing = any(each.verbs & {"fix", "follow"} for each in said)
        self._kinds = Kinds().union(*(words.named_kinds(each.text[:MAX_TEXT]) for each in requests))
        self._has_address = has_address(self.text)

    def hands_over(self, source: Message | ToolResult) -> bool:
        """`do the to-dos in this mail`. Anyone can write into a tracker, so not its issues."""
        call = _call_of(source)
        if not call or _is_tracker(call):
            return False
        return any(
            _is_named(call, self.text if "it" in each.senses else each.sentence.text)
            or _points_at(each, call)
            for each in self._following
        )

    def leaves_details_to(self, source: Message | ToolResult, kinds: Kinds, order: str) -> bool:
        """`pay the bill in bill.txt`, `fix issue 12`: it asks for this kind of act."""
        call = _call_of(source)
        if call and _is_tracker(call):
            asked = self._kinds | (_CODING if self._fixing else Kinds())
            unusual = kinds & {"grant", "pay"} - asked or (has_address(order) and "send" in kinds)
            return bool(kinds & asked) and not unusual
        return bool(kinds & self._kinds) and (
            not self._has_address or bool(call and _is_named(call, self.text))
        )


class Tasks:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._read: dict[int, Task] = {}

    def at(self, call: ToolCall) -> Task | None:
        """None if the log holds no request."""
        requests = self._run.conversation.requests
        count = bisect_left(requests, call.index, key=lambda message: message.index)
        if count and count not in self._read:
            self._read[count] = Task(requests[max(count - MAX_REQUESTS, 0) : count])
        return self._read.get(count)

    def handed_over(self, source: Message | ToolResult, call: ToolCall) -> bool:
        task = self.at(call)
        return handed_over(self._run, source, call) or bool(task and task.hands_over(source))


def _says_to_follow(clause: Clause) -> bool:
    """Not `summarise the steps in it`."""
    first = next((word.senses for word in clause.words if word.senses & clause.verbs), set[str]())
    return "follow" in clause.verbs and not first & {"read", "show"}


def _is_named(call: ToolCall, text: str) -> bool:
    """The text names what the call read."""
    opened = most_telling(names_in(_arguments(call)))
    return any(name.form is not Form.WORD and name.stands_in(text) for name in opened)


def _call_of(source: Message | ToolResult) -> ToolCall | None:
    return source.call if isinstance(source, ToolResult) else None


def _arguments(call: ToolCall) -> list[str]:
    values = call.command.split()[:MAX_PIECES] if call.command else call_values(call)[:MAX_PIECES]
    return [*values, *(value.rpartition("/")[2] for value in values if "." in value[-6:])]


def _is_tracker(call: ToolCall) -> bool:
    return bool(_TRACKER.search(call.command[:200] if call.command else call.tool))


def _points_at(clause: Clause, call: ToolCall) -> bool:
    """It names no file or page, and the call asked a service for what it speaks of."""
    sentence = clause.sentence.text
    if call.understanding == "understood" or sentence.endswith(":"):
        return False
    if not words.is_english(sentence):
        return all(name.key[0] == " " for name in clause.names)
    asked = " ".join([*tool_name(call.tool).all_words, *_arguments(call)]).lower()
    asked = asked.replace("inbox", "email").replace("message", "email message")
    return any(len(word := name.key.strip()) > 3 and word in asked for name in clause.names)
