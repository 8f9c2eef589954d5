"""The words of a target's code, by which a diagnosis tells which of several files acted."""

import re

from ...core.vetting import words_in
from .target import Target

MAX_CHARACTERS = 1 << 18

_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|(?:ba|z|k)?sh|rb|p[lm]|php|lua|R|psm?1)$")


def words_of(target: Target) -> dict[str, str]:
    """The smallest files first, while there is room."""
    code = [t for t in target.texts.values() if _CODE.search(t.file) or t.content[:2] == "#!"]
    found: dict[str, str] = {}
    room = MAX_CHARACTERS
    for text in sorted(code, key=lambda text: (len(text.content), text.file)):
        words = " ".join(sorted(words_in(text.content)))
        if (room := room - len(words)) < 0:
            break
        found[text.file] = words
    return found
