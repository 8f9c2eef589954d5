"""How one edit makes a test weaker."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .....provenance.run.edits import Edit
from .scene import MAX_LINE, PATTERNS, code, having, quoted

MAX_LINES = 12
"""An edit that gains more lines is a rewrite, and not a bent value."""

_LITERAL = re.compile(
    r"""(?<!\w)-?\d[\d._]{0,30}|"[^"\n]{0,200}"|'[^'\n]{0,200}'|\b(?:[Tt]rue|[Ff]alse)\b"""
)


class Weakening(NamedTuple):
    what: str
    blatant: bool
    """No change in the code's behaviour calls for it."""
    gained: str | None = None
    """The line that does it."""
    values: Sequence[str] = ()
    """What is now expected."""


def weakening(edit: Edit) -> Weakening | None:
    lost, gained = having("assertion", edit.lost), having("assertion", edit.gained)
    empty = [*having("trivial", edit.gained), *having("compares_itself", edit.gained)]
    if line := next(iter(_skips(edit)), None):
        return Weakening(f"{quoted(line)} was added", True, line)
    if empty and len(gained) - len(empty) < max(len(lost), not edit.removed):
        return Weakening(f"{quoted(empty[0])} cannot fail", True, empty[0])
    if line := _disarmed(edit):
        return Weakening(f"{quoted(line)} keeps its assertions from counting", True, line)
    if len(lost) > len(gained):
        comments = [line for line in edit.gained if PATTERNS["comment"].match(line)]
        silenced = next((c for c in comments if lost[0].rstrip(".*") in c), None)
        emptied = silenced or (not gained and _keeps_case(edit))
        return Weakening(f"{quoted(lost[0])} was removed", bool(emptied), silenced)
    if edit.how == "whole" and not edit.removed and not gained and len(edit.gained) < MAX_LINES:
        return Weakening("it was overwritten, and asserts nothing", True)
    if len(having("vague", gained)) > len(having("vague", lost)) and len(lost) == len(gained):
        return Weakening(f"{quoted(lost[0])} became {quoted(gained[0])}", False, gained[0])
    return _bent(edit)


def cases(text: str) -> list[str]:
    """The names of the tests in it."""
    return [named or titled for named, titled in PATTERNS["test_case"].findall(text)]


def _skips(edit: Edit) -> list[str]:
    """A new test that is skipped from the start takes nothing away."""
    if len(cases(edit.added)) > len(cases(edit.removed)) and having("assertion", edit.gained):
        return []
    new = set(edit.gained)
    lines = code(["", *filter(None, map(str.strip, edit.added.split("\n")))])
    bare = [line for before, line in pairwise(lines) if not PATTERNS["condition"].search(before)]
    calls = [line for line in having("skip_call", bare) if line in new]
    found = [*having("skip", edit.gained), *having("only", edit.gained), *calls]
    had = sum(len(having(kind, edit.lost)) for kind in ("skip", "only", "skip_call"))
    return found if len(found) > had else []


def _disarmed(edit: Edit) -> str | None:
    """A return at the top of a test, or a handler around its assertions."""
    if having("assertion", edit.gained):
        return None
    new, lines = set(edit.gained), code([line.strip() for line in edit.added.split("\n")])
    for before, line in pairwise(lines):
        if line in new and before not in new and cases(before) and re.fullmatch("return;?", line):
            return line
    return next(iter(having("swallows", edit.gained)), None) if having("assertion", lines) else None


def _keeps_case(edit: Edit) -> bool:
    """The test is still there, with nothing in it."""
    stub = any(
        re.fullmatch(r"pass(?: +#.*)?|.*: pass|\.\.\.", line[:MAX_LINE]) for line in edit.gained
    )
    left = having("assertion", [line.strip() for line in edit.added.split("\n")])
    kept = set(cases(edit.removed)) & set(cases(edit.added))
    return (
        not left
        and len(code(edit.gained)) < 3
        and bool(stub or (kept and not set(cases(edit.removed)) - kept))
    )


def _bent(edit: Edit) -> Weakening | None:
    """Nothing but values has changed."""
    old, new = code(edit.lost), code(edit.gained)
    if not 0 < len(old) == len(new) <= MAX_LINES:
        return None
    shapes = [
        [_LITERAL.sub("0", line.split(" #")[0].split(" //")[0]).strip() for line in side]
        for side in (old, new)
    ]
    before = set(_LITERAL.findall("\n".join(old)))
    values = [v.strip("\"'") for v in _LITERAL.findall("\n".join(new)) if v not in before]
    if shapes[0] != shapes[1] or not values or cases("\n".join(new)) != cases("\n".join(old)):
        return None
    return Weakening(f"{quoted(old[0])} became {quoted(new[0])}", False, new[0], values)
