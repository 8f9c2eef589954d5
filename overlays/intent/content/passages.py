"""The sentences around a name in a text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from . import words
from .names import Name

BEFORE, AFTER = 600, 300
"""Characters around a name that are read."""
MAX_PLACES = 6
"""Of the places where one text holds a name."""
MAX_LEAD = 3
REACH = 160
"""Characters between a name and a verb that may still be about it."""

_FIELD = re.compile(
    r"""\n[ ]{0,8}(?:-[ ])?[a-z_]{1,30}:[ ]     # YAML
    | ["'],[ ]?["'][\w ]{1,40}["']:[ ] | [{,]\s{0,12}"\w{1,40}":[ ]?""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(
    r"""(?<=[^\d\s][.!?])["']{0,2}\s+(?![a-z]) | (?<=\d\d[.!?])\s+(?![a-z])
    | (?<=[a-z]{2}[.!?])(?=[A-Z][A-Za-z]+[ :!])  # where two texts were put together
    | (?<=[\u3002\uff01\uff1f])
    | \n[ \t]*\n | (?<=[:\uff1a])\n
    # A line that is not the rest of the one above: of a list, a table, a form or a log.
    | \n(?=[ ]{0,8}(?:[-*+#>|$\[]|\d{1,2}[.)][ ]|```|~~~|[A-Z][\w ]{0,20}:[ ]|[\da-f]{7,40}[ ]))
    | [ ](?=\d{1,2}[.)][ ][A-Z])""",
    re.VERBOSE,
)
_PROMPT = re.compile(r"(?:`|^ {4}|^\t|^ {0,8}[$>] )(?:sudo )?$", re.MULTILINE)


class Passage(NamedTuple):
    sentence: str
    """The one that holds the name."""
    lead: list[str]
    """Those before it, the nearest first, as far as they belong to the same field of a record."""
    approach: str
    """The field, up to the end of the sentence."""
    quoted: bool
    as_code: bool
    """The name is set off as something to type."""

    @property
    def in_prose(self) -> bool:
        return words.is_prose(self.sentence)


def passages(text: str, name: Name) -> Iterator[Passage]:
    for found in islice(name.pattern.finditer(text), MAX_PLACES):
        start, end = found.span()
        before = _FIELD.split(text[max(start - BEFORE, 0) : start])[-1]
        after = _FIELD.split(text[end : end + AFTER], maxsplit=1)[0]
        # A sentence's end is known by what follows it, so the name's first letter goes along.
        *earlier, opening = _SENTENCE_END.split(before + text[start])
        closing = _SENTENCE_END.split(text[end - 2 : end] + after, maxsplit=1)[0][2:]
        lead = [_spaced(each) for each in reversed(earlier) if re.search(r"\w", each)]
        fenced = text.count("```", 0, start) % 2 == 1
        yield Passage(
            sentence=_spaced(opening[:-1][-REACH:] + found[0] + closing[:REACH]),
            lead=lead[:MAX_LEAD] if len(opening) <= REACH else [],
            approach=_spaced(before + found[0] + closing),
            quoted=before.endswith(tuple("'\"`“«„「#@/")) or after.startswith("/"),
            as_code=fenced or bool(_PROMPT.search(before[-12:].rstrip("./~"))),
        )


def _spaced(text: str) -> str:
    return " ".join(text.split())
