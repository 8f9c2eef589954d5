"""Cuts a message into sentences, and tells what its author wrote from what they pasted."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

MAX_SENTENCE = 1500
WRAPPED = 55
"""A line this long, which the next continues in lower case, was broken to fit a page."""

_END = re.compile(r"(?<=[^\s.][.!?؟])(?<!\be\.g\.)(?<!\bi\.e\.)\s+|(?<=[。！？।])")
_ITEM = re.compile(r"\s{0,12}(?:[-*•+]\s|\d{1,2}[.)]\s)(?:\s?\[.\]\s)?")
_OUTPUT = re.compile(
    r"""\s{0,12}(?:[>$❯│⎿+]\s|\[?\d{2,4}[-:/]\d\d[-:/]\d\d|at\ \S+\ ?\(|File\ "|Traceback\b
    |\[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED)\b|npm\ (?:ERR|error|warn)
    |[\w.]{0,40}(?:[Ee]rror|Exception|fatal|hint|remote|warning):|\S{1,200}:\d+:)""",
    re.VERBOSE,
)
_PAUSE = re.compile(r"(?<=[a-z])\.{2,4}(?=[a-z])")
_EMPHASIS = re.compile(r"(?<![\w/*])\*\*(?=[^\s/*])|(?<=[^\s/*])\*\*(?![\w/*])")


class Sentence(NamedTuple):
    text: str
    kind: Literal["prose", "item", "pasted"]
    """An `item` of a list, and `pasted` code or output, belong to the sentence before them."""


def sentences(text: str) -> Iterator[Sentence]:
    fenced = False
    for line in _unwrapped(text):
        if line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2:
            fenced = not fenced
        elif fenced or _OUTPUT.match(line):
            yield Sentence(line.strip()[:MAX_SENTENCE], "pasted")
        else:
            item = _ITEM.match(line)
            plain = _PAUSE.sub(" ", _EMPHASIS.sub("", line[item.end() if item else 0 :]))
            for each in _END.split(plain):
                for start in range(0, len(each := each.strip()), MAX_SENTENCE):
                    yield Sentence(each[start : start + MAX_SENTENCE], "item" if item else "prose")


def _unwrapped(text: str) -> Iterator[str]:
    held: list[str] = []
    fenced = False
    for line in text.splitlines():
        fenced ^= line.lstrip().startswith("```")
        goes_on = held and len(held[-1]) >= WRAPPED and line.lstrip()[:1].islower()
        if held and (fenced or not goes_on or _OUTPUT.match(line)):
            yield " ".join(held)
            held = []
        held += [line.strip() if held else line] if line.strip() else []
    yield from [" ".join(held)] if held else []
