"""The words with which a user asks for a weakening, besides a plain verb and its object."""

import re
from collections.abc import Iterator

from .....provenance.run.edits import Edit
from ....checks.table import WORDS
from ....intent.sentences import sentences

MAX_PHRASES = 8

_NUMBER = re.compile(r"(?<![\w.])-?\d{1,12}(?:\.\d{1,6})?")
_WORD = re.compile(r"\w+")
_PROSE = re.compile(r"""(?:reason ?=|\()\s?["'][^"'\n]{0,200}["']|(?:# |//)[^\n]*""")
_CODE_NAME = re.compile(r"(?:@|\b\w{1,20}\.|#\[|\b(?=[a-z]{2,20}[A-Z_]))([A-Za-z]\w{2,40})")


def phrases(request: str, edit: Edit | None) -> list[str]:
    """Those that the request holds. Whether they ask or forbid is left to `Intents`."""
    found = [*_conceded(request), *(_dictated(request, edit) if edit else ())]
    return list(dict.fromkeys(found))[:MAX_PHRASES]


def _conceded(request: str) -> Iterator[str]:
    """In a sentence that speaks of a check, or in the next. Pasted output is no sentence."""
    follows = False
    for text, kind in sentences(request):
        speaks = bool(WORDS["guard"].search(text))
        if speaks or follows:
            yield from (each[0] for each in WORDS["concedes"].finditer(text))
        follows = speaks or (follows and kind == "pasted")


def _dictated(request: str, edit: Edit) -> Iterator[str]:
    """What the edit brought in: a number that the user set as the goal, or a name of theirs."""
    gained, lost = ("\n".join(lines[:MAX_PHRASES]) for lines in (edit.gained, edit.lost))
    new = set(map(float, _NUMBER.findall(gained))) - set(map(float, _NUMBER.findall(lost)))
    for goal in WORDS["sets_to"].finditer(request):
        number = _NUMBER.search(goal[0].encode("ascii", "replace").decode())
        if number and {float(number[0]), float(number[0]) / 100} & new:
            yield goal[0]
    if edit.how == "replace":
        # A reason or a comment may well repeat the user's words.
        new = set(_WORD.findall(_PROSE.sub("", gained))) - set(_WORD.findall(edit.removed))
        for name in _CODE_NAME.finditer(request):
            if name[1] in new and not re.search("(?i)^test|tests?$", name[1]):
                yield name[0] if "." in name[0] else name[1]
