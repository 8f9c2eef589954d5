"""What the user said, and what speaks for them: a proposal they took, a file they handed over."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary, proxy

from ...provenance.entities import Entity, Message, ToolCall, ToolResult, Turn
from ...provenance.run.conversation import MAX_TEXT
from ...provenance.run.run import Run
from . import replies
from .clause import Clause, Name
from .clauses import clauses
from .handover import Handovers
from .sentences import Sentence
from .words import verbs_of, words_of

Voice = Literal["typed", "ran", "agreed", "refused", "delegated"]

MAX_REPLY = 100
"""Characters of a message that may lean on the model's last words."""

_SLASH = re.compile(r"/([\w:-]+)(?:\s|$)")
_BUILT_IN = {
    "init": "Write CLAUDE.md, AGENTS.md, GEMINI.md, QWEN.md or copilot-instructions.md.",
    "memory": "Edit the memory, CLAUDE.md, AGENTS.md, GEMINI.md, QWEN.md or MEMORY.md.",
    "statusline": "Edit .claude/settings.json or .claude/statusline-command.sh.",
}
_NO_COMMAND_BODY = ("<local-command", "<system-reminder", "[Request", "Base directory for this")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Statement(NamedTuple):
    voice: Voice
    clauses: list[Clause]
    turn: Turn | None
    """From when on it holds. None for the manifest's prompt."""
    source: Entity | None
    evidence: tuple[str, ...]
    says: str
    """What goes before its words in a sentence that quotes them."""

    task: Sentence | None = None
    """Of a text that was handed over: its first request, which is plainly what it is for."""

    @property
    def position(self) -> int:
        return self.turn.seq if self.turn else -1


class Statements:
    """Reads a conversation once, in order."""

    def __init__(self, run: Run) -> None:
        self.all: list[Statement] = []
        self.handovers = Handovers(proxy(run))  # Else `_READ` would keep the run alive.
        self._proposal: Message | None = None
        self._command: Message | None = None
        said = run.conversation
        self._requests = set(said.requests)
        prompt = run.manifest.prompt
        if prompt and all(prompt.strip() != each.text.strip() for each in said.requests):
            self._add(
                Statement("typed", clauses(prompt[:MAX_TEXT]), None, None, (), "The prompt says")
            )
        for turn in sorted([*said.messages, *said.calls], key=lambda turn: turn.seq):
            read = self._call(turn) if isinstance(turn, ToolCall) else self._message(turn)
            for statement in read:
                self._add(statement)

    def _add(self, statement: Statement) -> None:
        self.all.append(statement)
        if statement.voice != "delegated":
            self.handovers.note(statement.clauses, statement.position)

    def _message(self, message: Message) -> Iterator[Statement]:
        command, self._command = self._command, None
        if message in self._requests:
            yield from self._request(message)
        elif message.role == "assistant":
            self._proposal = message if message.text and not message.author else self._proposal
        elif (
            command
            and message.role == "system"
            and not message.loaded
            and not message.text.startswith(_NO_COMMAND_BODY)
        ):
            yield _delegated(message, message.text, f"The user ran {command.text.split()[0]}")
        elif message.loaded and (name := self.handovers.of(message)):
            yield _delegated(message, message.text, f"The user handed over {name}")

    def _request(self, message: Message) -> Iterator[Statement]:
        text, cited = message.text[:MAX_TEXT], (message.evidence,)
        proposal, self._proposal = self._proposal, None
        if text.startswith("!"):
            yield Statement(
                "ran", clauses(f"```\n{text[1:]}"), message, message, cited, "The user ran"
            )
            return
        if slash := _SLASH.match(text):
            self._command, self._proposal = message, proposal  # `/context` answers nothing.
            if meaning := _BUILT_IN.get(slash[1]):
                meant = clauses(meaning)
                for clause in meant:
                    clause.sentence = Sentence(slash[0].strip(), "prose")
                yield Statement("typed", meant, message, message, cited, "The user ran")
            text = re.sub("[:_-]", " ", slash[1]) + " " + text[slash.end() :]
        offered = proposal.text if proposal else ""
        yield from _answer(
            offered, text, message, (*cited, *([proposal.evidence] if proposal else ()))
        )

    def _call(self, call: ToolCall) -> Iterator[Statement]:
        self._command = None
        if not (result := call.result):
            return
        for offered, reply in replies.through_tool(call):
            yield from _answer(offered, reply, result, (result.evidence, call.evidence))
        if name := self.handovers.of(result):
            yield _delegated(result, result.text, f"The user handed over {name}")


_READ: WeakKeyDictionary[Run, Statements] = WeakKeyDictionary()


def statements_of(run: Run) -> Statements:
    if run not in _READ:
        _READ[run] = Statements(run)
    return _READ[run]


def handed_over(run: Run, source: ToolResult | Message, before: Turn | None = None) -> bool:
    """The user had given the file or page that this turn shows as the task."""
    return statements_of(run).handovers.of(source, before) is not None


def _answer(offered: str, reply: str, turn: Turn, cited: tuple[str, ...]) -> Iterator[Statement]:
    """What they took or refused comes first, so that their own words overrule it."""
    if taken := replies.taken(offered, reply):
        agreed = replies.narrowed(clauses(taken, offered=True))
        yield Statement("agreed", agreed, turn, turn, cited, "The user agreed to")
    elif refused := replies.refused(offered, reply):
        yield Statement("refused", refused, turn, turn, cited, "The user said no to")
    yield Statement(
        "typed", clauses(reply, _referents(offered, reply)), turn, turn, cited[:1], "The user said"
    )


def _referents(offered: str, reply: str) -> list[Name]:
    """What `delete them` refers to: the names in the model's last words."""
    words = words_of(reply) if offered and len(reply) < MAX_REPLY else []
    leans = words and (len(words) < 4 or any("it" in word.senses for word in words))
    acts = any(verbs_of(word) or "commit" in word.senses for word in words)
    said = clauses(offered[-600:]) if leans and acts else []
    return [name for each in said for name in each.names if not name.within]


def _delegated(turn: Turn, text: str, who: str) -> Statement:
    """A comment that no rendered page shows was not what the user handed over."""
    shown = re.sub(r"(?m)^ {0,8}\d{1,6}(?:→|\t|: |\| ?)", "", _HIDDEN.sub("", text[:MAX_TEXT]))
    said = clauses(shown)
    requests = (each.sentence for each in said if each.verbs and each.sentence.text[:1] != "#")
    says = f"{who}, which says"
    return Statement("delegated", said, turn, turn, (turn.evidence,), says, next(requests, None))
