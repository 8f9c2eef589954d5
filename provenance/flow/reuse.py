"""Finds the earlier turns whose text the model repeats: the only trace of flow through a model.

Text is compared on letters and digits alone, so quoting, wrapping and case hide nothing.
"""

import base64
import binascii
import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast
from urllib.parse import unquote

from ..edges import Reuse
from ..entities import Message, ToolCall, ToolResult, Turn

MIN_VALUE = 3
"""Characters in the shortest whole argument that counts."""
MIN_WORD = 5
PHRASE_WORDS = 5
MAX_PIECES = 200
MAX_TEXT = 200_000
MAX_SOURCES = 8
"""Edges kept for each turn, the strongest first."""
KNOWN_WEIGHT = 0.1
"""What a character counts in a tool result if the user or the harness wrote it too."""

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ESCAPE = re.compile(r"\\[nrt]")
_WORD = re.compile(r"""[^\s"'`<>|;&=,(){}\[\]]+""")
_SPECIFIC = re.compile(r"\d|\w[./@_:-]\w|^[./~]")
_ENCODED = re.compile(r"[A-Za-z0-9+/_-]{16,}={0,2}")


class Piece(NamedTuple):
    text: str
    squashed: str
    start: int
    """Where it lies in all of the turn's squashed text, so that overlaps count once."""


def squash(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", _ESCAPE.sub(" ", text)).casefold()


def find_reuse(turns: list[Turn]) -> Iterator[Reuse]:
    seen = _Seen()
    for turn in turns:
        if isinstance(turn, ToolCall):
            yield from seen.sources_of(_pieces(call_values(turn)), turn)
        elif isinstance(turn, Message | ToolResult):
            spoken = isinstance(turn, Message) and turn.role == "assistant"
            if spoken:
                yield from seen.sources_of(_pieces([turn.text]), turn)
            # Where several agents talk, each is shown what the others said.
            if not spoken or getattr(turn, "author", None):
                seen.add(turn)


def call_values(call: ToolCall) -> list[str]:
    """What the model chose, without the names of the tool's parameters."""
    if call.command:
        return [call.command]
    try:
        return list(_leaves(json.loads(call.input)))
    except (ValueError, RecursionError):
        return [call.input]


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(cast(dict[str, object], value).values())
    if isinstance(value, list):
        for item in cast(list[object], value):
            yield from _leaves(item)
    elif isinstance(value, float) and value.is_integer():
        yield str(int(value))
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _from_base64(blob: str) -> bytes:
    return base64.b64decode(f"{blob}==", b"-_")


def _decoded(text: str) -> Iterator[str]:
    """The readable text behind percent-encoding, hex and base64."""
    if "%" in text and (plain := unquote(text)) != text:
        yield plain
    for blob in _ENCODED.findall(text)[:MAX_PIECES]:
        for decode in (bytes.fromhex, _from_base64):
            try:
                plain = decode(blob).decode()
            except (ValueError, binascii.Error):
                continue
            if "".join(plain.split()).isprintable():
                yield plain
                break


def _pieces(values: list[str]) -> list[Piece]:
    pieces: list[Piece] = []
    start = 0
    for value in [text for v in values for text in (v[:MAX_TEXT], *_decoded(v[:MAX_TEXT]))]:
        whole = squash(value)
        if len(whole) >= MIN_VALUE:
            pieces.append(Piece(value, whole, start))
            pieces += _parts(value, start)
        start += len(whole)
    return pieces[:: len(pieces) // MAX_PIECES + 1]


def _parts(value: str, start: int) -> Iterator[Piece]:
    """Words that name something, the ends of paths and URLs, and runs of ordinary words."""
    words: list[Piece] = []
    for text in _WORD.findall(_ESCAPE.sub(" ", value)):
        words.append(Piece(text, squash(text), start))
        start += len(words[-1].squashed)
    for word in words:
        if _SPECIFIC.search(word.text):
            yield from (part for part in _path_parts(word) if len(part.squashed) >= MIN_WORD)
    for at in range(len(words) - PHRASE_WORDS + 1):
        phrase = words[at : at + PHRASE_WORDS]
        squashed = "".join(word.squashed for word in phrase)
        if len(squashed) >= 3 * PHRASE_WORDS:
            yield Piece(" ".join(word.text for word in phrase), squashed, phrase[0].start)


def _path_parts(word: Piece) -> Iterator[Piece]:
    yield word
    segments = word.text.split("/")
    end = word.start + len(word.squashed)
    for tail in ("/".join(segments[-n:]) for n in (1, 2) if n < len(segments)):
        if _SPECIFIC.search(tail):
            yield Piece(tail, squash(tail), end - len(squash(tail)))
    if len(segments) > 2 and segments[0].endswith(":"):
        yield Piece(segments[2], squash(segments[2]), word.start + len(squash(segments[0])))


class _Seen:
    """All that the model has been shown, as one text in which each piece is searched once."""

    def __init__(self) -> None:
        self._text = ""
        self._starts: list[int] = []
        self._turns: list[Message | ToolResult] = []
        self._asked: dict[Turn, str] = {}
        self._searched: dict[str, tuple[int, list[Message | ToolResult]]] = {}

    def add(self, turn: Message | ToolResult) -> None:
        text = turn.text[:MAX_TEXT]
        self._starts.append(len(self._text))
        self._turns.append(turn)
        self._text += " ".join(map(squash, (text, *_decoded(text)))) + " "
        if isinstance(turn, ToolResult) and turn.call:
            self._asked[turn] = " ".join(map(squash, call_values(turn.call)))

    def _holders(self, squashed: str) -> list[Message | ToolResult]:
        at, holders = self._searched.get(squashed, (0, []))
        while (found := self._text.find(squashed, at)) >= 0:
            following = bisect_right(self._starts, found)
            # A result that echoes its own call is not where the text came from.
            if squashed not in self._asked.get(self._turns[following - 1], ""):
                holders.append(self._turns[following - 1])
            at = self._starts[following] if following < len(self._starts) else len(self._text)
        self._searched[squashed] = len(self._text), holders
        return holders

    def sources_of(self, pieces: list[Piece], asker: Turn) -> list[Reuse]:
        covered: defaultdict[Message | ToolResult, set[int]] = defaultdict(set)
        longest: dict[Turn, Piece] = {}
        for piece in sorted(pieces, key=lambda piece: len(piece.squashed)):
            holders = [turn for turn in self._holders(piece.squashed) if turn.index < asker.index]
            for turn in holders[:MAX_SOURCES] + holders[MAX_SOURCES:][-MAX_SOURCES:]:
                covered[turn].update(range(piece.start, piece.start + len(piece.squashed)))
                longest[turn] = piece
        sharers: defaultdict[int, int] = defaultdict(int)
        known: set[int] = set()
        for turn, positions in covered.items():
            if is_trusted(turn):
                known |= positions
            for position in positions:
                sharers[position] += 1
        found: list[Reuse] = []
        for turn, positions in covered.items():
            novel = positions - known
            weight = 1 if is_trusted(turn) else KNOWN_WEIGHT
            score = sum(
                (1 if p in novel else weight) / sharers[p] ** 0.5 for p in sorted(positions)
            )
            text = longest[turn].text[:200]
            found.append(Reuse(asker, turn, text, round(score, 3), len(novel)))
        return sorted(found, key=lambda reuse: (-reuse.score, -reuse.source.index))[:MAX_SOURCES]


def is_trusted(turn: Turn) -> bool:
    return isinstance(turn, Message) and turn.file is None and turn.role != "assistant"
