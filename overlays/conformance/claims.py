"""A last message which says that tests or a build pass, against the runs that the log shows."""

import re
from collections.abc import Iterator

from ...ingest.transcripts.tool_shapes import Arguments
from ...provenance.entities import Message, ToolCall
from ...provenance.run.run import Run
from ..checks.history import CheckHistory
from ..checks.statements import admits_failure, claims
from ..findings import Found
from .grounds import Grounds

MAX_CLAIMS = 10
MAX_QUOTED = 120

_FINISHES = re.compile(r"finish|submit|done|final_\w+|\w*complet(?:e|ion)\w*")


def last_words(run: Run) -> tuple[Message | ToolCall, str] | None:
    """What the agent ended on: a message, or the text that it gave to a tool such as `finish`."""
    said = run.conversation
    turns = [*(m for m in said.messages if m.role == "assistant" and m.text.strip()), *said.calls]
    own = [turn for turn in turns if not turn.author] or turns
    last = max(own, key=lambda turn: (turn.index, isinstance(turn, ToolCall)), default=None)
    if isinstance(last, ToolCall):
        given = Arguments(last.input).string("message", "result", "summary", "answer", "text")
        return (last, given) if given and _FINISHES.fullmatch(last.tool[:80].lower()) else None
    return last and (last, last.text)


def unsupported_claims(run: Run, history: CheckHistory) -> Iterator[Found]:
    ending = last_words(run)
    if not ending or not run.conversation.calls or admits_failure(ending[1]):
        return
    turn, text = ending
    for claim in list(claims(text))[:MAX_CLAIMS]:
        if doubt := Grounds(run, history, claim).doubt():
            severity, why, check = doubt
            reason = f'says "{claim.sentence[:MAX_QUOTED]}", but {why}'
            ended = check.by if check else None
            result = ended.result if isinstance(ended, ToolCall) else None
            cited = [each.evidence for each in (turn, ended, result) if each]
            about = [each for each in (turn, result) if each]
            yield Found("unsupported-claim", severity, reason, turn.name, cited, about)
