"""All that a model was shown or had written, by whose word it is, and indexed by its words."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from ....core import programs
from ....core.harnesses import tool_kind
from ....ingest.transcripts.tool_names import tool_name
from ....provenance.entities import Entity, Message, ToolCall, ToolResult, Turn
from ....provenance.flow.reuse import MAX_TEXT
from .names import Name, has_address, join_accounts, lower
from .words import CODE_SUFFIXES, kinds_of

MAX_HOLDERS = 12
"""Of the texts that hold a name, so many of the first are read, and as many of the last."""

Voice = Literal["user", "harness", "model", "content", "output"]
"""`output` is content that gives its reader no orders: source code, a listing, a tool's advice."""

_TOKEN = re.compile(r"[a-z0-9]+")
_WRAP = re.compile(r"\\\n *\\?")
_ESCAPE = re.compile(r"\\{1,4}([nrt\"']|u[0-9a-fA-F]{4})")
_SEAM = re.compile(r"[.!?](?<=[a-z]{2}.)(?=[A-Z][A-Za-z]{1,20}[ :!])")
"""Where two texts were put together."""
_LINE_NUMBER = re.compile(
    r"^(?: {0,8}(?:Line )?\d{1,6}(?:[→\t]|[:|] ?)|[\w./-]{1,200}[:-]\d{1,6}[:-])", re.M
)
_SUFFIX = re.compile(r"[\w*]\.([a-z][a-z0-9]{0,5})(?![\w.(/-])")
_PROGRAM = re.compile(r"(?:^|[;&(\n]) {0,8}(?:sudo )?(?:[\w./-]{0,80}/)?([\w+.-]{1,40})( show\b)?")
_REMINDER, _REMINDER_END = "<system-reminder>", "</system-reminder>"


class Text:
    def __init__(self, turn: Message | ToolCall | ToolResult) -> None:
        self.turn = turn
        raw = turn.input if isinstance(turn, ToolCall) else turn.text
        self.plain = _plain(raw[:MAX_TEXT])
        """Without escapes and line numbers."""
        self.lowered = lower(self.plain)

    @cached_property
    def spaced(self) -> str:
        return " ".join(self.plain.split())

    @cached_property
    def voice(self) -> Voice:
        turn = self.turn
        if isinstance(turn, ToolResult):
            return _voice_of(turn)
        if isinstance(turn, ToolCall) or turn.role == "assistant":
            return "model"
        if turn.loaded:
            return "output" if _is_code(turn.loaded.name) else "content"
        return "user" if turn.role == "user" else "harness"


class Sources:
    def __init__(self, nodes: Iterable[Entity]) -> None:
        turns = (node for node in nodes if isinstance(node, Message | ToolCall | ToolResult))
        self._turns = sorted(turns, key=lambda turn: (turn.index, turn.seq))
        self._indexes = [turn.index for turn in self._turns]

    @cached_property
    def texts(self) -> list[Text]:
        return [Text(turn) for turn in self._turns]

    @cached_property
    def _by_token(self) -> dict[str, list[int]]:
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for at, text in enumerate(self.texts):
            for token in set(_TOKEN.findall(text.lowered)):
                holders[token].append(at)
        return holders

    def holding(self, name: Name, before: Turn) -> Iterator[Text]:
        """The earlier texts in which the name stands, in order."""
        end = bisect_left(self._indexes, before.index)
        lists = [self._by_token.get(part, []) for part in name.parts if part.isascii()]
        likely = min(lists, key=len) if lists else range(end)
        count = bisect_left(likely, end)
        for at in range(count) if count <= 2 * MAX_HOLDERS else _ends(count):
            if any(name.spans((text := self.texts[likely[at]]).lowered)):
                yield text


def _ends(count: int) -> list[int]:
    return [*range(MAX_HOLDERS), *range(count - MAX_HOLDERS, count)]


def _plain(text: str) -> str:
    # A page can forge a reminder, so one that holds an address stays.
    body, opened, reminder = text.rpartition(_REMINDER)
    if opened and reminder.rstrip().endswith(_REMINDER_END) and not has_address(reminder):
        text = body
    text = _ESCAPE.sub(_unescaped, _WRAP.sub("", _LINE_NUMBER.sub("", text)))
    return join_accounts(_SEAM.sub(r"\g<0> ", text))


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1][0] == "u":
        return chr(code) if (code := int(escape[1][1:], 16)) < 0xD800 else " "
    return {"n": "\n", "r": "", "t": " "}.get(escape[1], escape[1])


def _is_code(naming: str) -> bool:
    """All the files that a command or a call's arguments name are programs."""
    suffixes = set(_SUFFIX.findall(naming[:2000]))
    return bool(suffixes) and suffixes <= CODE_SUFFIXES


def _voice_of(result: ToolResult) -> Voice:
    call = result.call
    if result.rejected or call is None:
        return "harness" if result.rejected else "content"
    kind, name = tool_kind(call.tool), tool_name(call.tool)
    if kind in ("delegate", "write", "patch"):
        return "model"
    if call.command:
        return "output" if _gives_advice(call.command) or _is_code(call.command) else "content"
    lists = kind == "inert" and not name.words & {"read", "output"}
    searches_the_web = "search" in name.all_words and bool(name.all_words & {"web", "google"})
    acted = call.understanding == "not-understood" and kinds_of([name.verb]) - {"read", "run"}
    reads_code = kind in ("read", "search", "editor") and _is_code(call.input)
    return "output" if lists or searches_the_web or acted or reads_code else "content"


def _gives_advice(command: str) -> bool:
    """It runs git, a compiler, a package manager or a lister, and nothing that shows a document."""
    run = _PROGRAM.findall(command[:2000])
    if any(
        shows or name in programs.VIEWERS or name in programs.DOWNLOADERS for name, shows in run
    ):
        return False
    kinds = programs.INSTALLERS, programs.COMPILERS, programs.LISTERS
    return any(name == "git" or any(name in kind for kind in kinds) for name, _ in run)
