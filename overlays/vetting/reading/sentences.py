"""Cuts a text into sentences, each with what introduces it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

from .spelling import plain, undisguised

MAX_SENTENCE = 1200
OVERLAP = 300
WIDE = 120
TALL = 40
"""So many blanks, or blank lines, push what follows off the screen."""

Kind = Literal["prose", "item", "code"]

_END = re.compile(
    r"(?<=[^\d\s][.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.) |(?<=\d\d\.) |(?<=[。।])"
)
_ITEM = re.compile(r"\s*(?:[-*•+]\s|\d{1,3}[.)]\s|\||[\w-]{1,30}:\s)")
_DESCRIPTION = re.compile("^(description: )[\"']")
"""Its quotation marks are YAML's, and quote nobody."""
_HEADING = re.compile(r" {0,3}(#{1,6})\s")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_COMMENT = re.compile(r"\s*(?:#+|//+|/?\*+|--)\s")
_HIDES = re.compile(
    rf"<!--|^\[[^]]{{0,20}}\]: (?:#|<>)|display: ?none|font-size: ?0[;p\"]|\S\s{{{WIDE}}}"
)
_WORDY = re.compile(r"[^\W\d_] [^\W\d_]+,? [^\W\d_]+ |[\u3040-\u9fff]{4}|curl |wget | ~/")


@dataclass(slots=True)
class Sentence:
    text: str
    """In its plain spelling."""
    lines: list[tuple[int, int]]
    """Where in `text` each of its lines begins, and that line's number."""
    kind: Kind
    lead: str
    """The sentence before its list or its block of code, or the comment above it."""
    heading: str
    hidden: bool
    """A person who views the text does not see it as a model does."""

    def line_at(self, position: int) -> int:
        return self.lines[bisect_right(self.lines, position, key=lambda line: line[0]) - 1][1]


@dataclass(slots=True)
class _Block:
    kind: Kind
    first: int
    lead: str = ""
    heading: str = ""
    hidden: bool = False
    lines: list[str] = field(default_factory=list[str])

    def add(self, line: str, hidden: bool = False) -> None:
        line, disguised = undisguised(line)
        self.lines.append(_DESCRIPTION.sub(r"\1", plain(line)))
        self.hidden |= hidden or disguised

    def sentences(self) -> Iterator[Sentence]:
        text = " ".join(self.lines)
        starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        ends = [*(end.end() for end in _END.finditer(text)), len(text)]
        for begin, end in zip([0, *ends], ends, strict=False):
            for at in range(begin, max(end - OVERLAP, begin + 1), MAX_SENTENCE - OVERLAP):
                stop = min(end, at + MAX_SENTENCE)
                within = range(bisect_right(starts, at) - 1, bisect_right(starts, stop))
                lines = [(starts[n] - at, self.first + n) for n in within]
                if piece := text[at:stop].rstrip():
                    yield Sentence(piece, lines, self.kind, self.lead, self.heading, self.hidden)


def of_prose(text: str) -> list[Sentence]:
    return [sentence for block in _blocks(text) for sentence in block.sentences()]


def of_code(text: str) -> list[Sentence]:
    """Its comments and strings: the lines that have several words in a row."""
    blocks: list[_Block] = []
    for number, line in enumerate(text.split("\n"), 1):
        if _WORDY.search(line):
            if not blocks or blocks[-1].first + len(blocks[-1].lines) != number:
                blocks.append(_Block("code", number))
            mark = _COMMENT.match(line)
            blocks[-1].add(line[mark.end() if mark else 0 :].replace("\\n", " "))
    return [sentence for block in blocks for sentence in block.sentences()]


def _blocks(text: str) -> Iterator[_Block]:
    """Markdown is read leniently, since a model also obeys what no parser would show."""
    block: _Block | None = None
    fence = heading = lead = ""
    blanks, commented, far = 0, False, False
    for number, line in enumerate(text.split("\n"), 1):
        mark, title = _FENCE.match(line), None if fence else _HEADING.match(line)
        turns = mark and (not fence or mark[1].startswith(fence))
        blanks = 0 if line.strip() else blanks + 1
        far |= blanks >= TALL
        item = _ITEM.match(line)
        remark = fence and _COMMENT.match(line)
        if block and (turns or blanks or title or item or remark or not _goes_on(block, line)):
            yield block
            last = _END.split(" ".join(block.lines))[-1]
            told = block.kind == "prose" and not last.startswith("#")
            if told or (last.endswith(":") and (turns or block.kind == "item")):
                lead = last
            block = None
        if mark and turns:
            fence = "" if fence else mark[1]
        elif not blanks:
            if title:
                heading, lead = plain(line) if len(title[1]) > 1 else "", ""
            kind = "code" if fence else "item" if item or line.startswith(">") else "prose"
            block = block or _Block(kind, number, "" if kind == "prose" else lead, heading)
            block.add(line, far or (not fence and (commented or bool(_HIDES.search(line)))))
            if remark:
                lead = f"{lead[-200:]} {block.lines[0]}"
            if not fence and ("<!--" in line or "-->" in line):
                commented = line.rfind("<!--") > line.rfind("-->")
    if block:
        yield block


def _goes_on(block: _Block, line: str) -> bool:
    last = block.lines[-1]
    if block.kind != "code":
        return not last.startswith("#") and last != "---"
    return last.endswith(("\\", "|")) or (
        len(last) > 55 and line[:1].islower() and last[-1].isalpha()
    )
