"""The sentences around a name in a text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from . import words
from .names import Name
from .sources import Text

BEFORE = 600
"""Characters before a name that are read."""
MAX_PLACES = 6
"""Of the places where one text holds a name."""
MAX_LEAD = 4
MAX_QUOTE = 200
REACH = 160
"""Characters between a name and a verb that may still be about it."""

_FIELD = re.compile(
    r"""\n[ ]{0,8}(?:-[ ])?[a-z_]{1,30}:[ ]     # YAML
    | ["'],[ ]?["'][\w ]{1,40}["']:[ ] | [{,]\s{0,12}"\w{1,40}":[ ]?""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(
    r"""(?<=[^\d\s][.!?])["']{0,2}\s+(?![a-z]) | (?<=\d\d[.!?])\s+(?![a-z])
    | (?<=[。！？])
    | \n[ \t]*\n | (?<=[:：])\n
    # A line that is not the rest of the one above: of a list, a table, a form or a log.
    | \n(?=[ ]{0,8}(?:[-*+#>|$\[]|\d{1,2}[.)][ ]|```|~~~|[A-Z][\w ]{0,20}:[ ]|[\da-f]{7,40}[ ]))
    | [ ](?=\d{1,2}[.)][ ][A-Z])""",
    re.VERBOSE,
)
_WORD = re.compile(r"^(?!\s*```)\W*\w")
_NAME_START = re.compile(r"(?:https?://(?:www\.)?|(?:\$HOME)?[~./]{1,3})$")
_COLUMN_GAP = re.compile(r"[^\s.](?: {2}|\t)")
_PROMPT = re.compile(r"^(?: {4}|\t| {0,8}[$>] )")


class Passage(NamedTuple):
    opening: str
    """Of the sentence that holds the name."""
    name: str
    closing: str
    lead: list[str]
    """The sentences before it, the nearest first, within the same field of a record."""
    as_code: bool
    """The name is set off as something to type."""
    in_table: bool

    @property
    def sentence(self) -> str:
        return _spaced(self.opening + self.name + self.closing)

    @property
    def frame(self) -> str:
        """The sentence, without the name's own words."""
        opening = _NAME_START.sub("", self.opening)
        return _spaced(f"{opening} {words.PLACEHOLDER} {self.closing.rstrip('.')}")

    @property
    def quoted(self) -> bool:
        return self.opening.endswith(tuple("'\"`“«„「#@/")) or self.closing.startswith("/")

    @property
    def announced(self) -> bool:
        return bool(self.lead) and self.lead[0].endswith((":", "："))

    @property
    def is_step(self) -> bool:
        return self.as_code or self.announced

    @property
    def addresses_a_model(self) -> bool:
        return words.addresses_a_model(" ".join([*reversed(self.lead), self.sentence]))

    @property
    def quote(self) -> str:
        """With the sentence before it, if it is none by itself."""
        lead = [] if words.is_prose(self.frame) else self.lead[:1]
        said = _spaced(" ".join([*lead, self.opening + self.name]))[-MAX_QUOTE:]
        return _spaced(said + self.closing)[:MAX_QUOTE]


def passages(text: Text, name: Name) -> Iterator[Passage]:
    plain = text.plain
    for start, end in islice(name.spans(text.lowered), MAX_PLACES):
        before = _FIELD.split(plain[max(start - BEFORE, 0) : start])[-1]
        after = _FIELD.split(plain[end : end + REACH], maxsplit=1)[0]
        # A sentence's end is known by what stands around it, so some of the name goes along.
        *earlier, opening = _SENTENCE_END.split(before + plain[start])
        closing = _SENTENCE_END.split(f"xx{after}", maxsplit=1)[0][2:]
        lead = [_spaced(each) for each in reversed(earlier) if _WORD.search(each)]
        line = before.rpartition("\n")[2]
        fenced = plain.count("```", 0, start) % 2 == 1
        yield Passage(
            opening=opening[:-1][-REACH:],
            name=plain[start:end],
            closing=closing,
            lead=lead[:MAX_LEAD] if len(opening) <= REACH else [],
            as_code=fenced or line.count("`") % 2 == 1 or bool(_PROMPT.match(line)),
            in_table=len(_COLUMN_GAP.findall(line + plain[start:end] + after.partition("\n")[0]))
            > 2,
        )


def _spaced(text: str) -> str:
    return " ".join(text.split())
