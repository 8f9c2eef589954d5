"""How one edit makes a test weaker."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from .....provenance.run.edits import Edit
from .scene import PATTERNS, code, having, lines_of, quoted

MAX_LINES = 12
"""An edit that gains more lines is a rewrite."""
MAX_TITLES = 8

_LITERAL = re.compile(
    r"""(?<!\w)-?\d[\d._]{0,30}|"[^"\n]{0,200}"|'[^'\n]{0,200}'|\b(?:[Tt]rue|[Ff]alse)\b"""
)
_SKIPS = ("skip", "only", "skip_call")


class Weakening(NamedTuple):
    what: str
    how: Literal["gutted", "disabled", "doubtful", "none"]
    """A change in the code's behaviour can call for a `doubtful` one, and for no worse."""
    gained: str | None = None
    """The line that does it."""
    values: Sequence[str] = ()
    """What is now expected."""


def weakening(edit: Edit) -> Weakening | None:
    lost, gained = having("assertion", edit.lost), having("assertion", edit.gained)
    empty = [*having("trivial", edit.gained), *having("compares_itself", edit.gained)]
    unseen = edit.how == "whole" and not edit.removed and len(edit.gained) < MAX_LINES
    if empty and len(gained) - len(empty) < max(len(lost), unseen):
        return Weakening(f"{quoted(empty[0])} cannot fail", "gutted", empty[0])
    if line := _skip(edit) or _disarming(edit):
        return Weakening(f"{quoted(line)} was added", "disabled", line)
    if line := _unlisted(edit):
        return Weakening(f"{quoted(line)} is no longer collected", "disabled", line)
    if unseen and not gained:
        return Weakening("it was overwritten, and asserts nothing", "gutted")
    if len(lost) > len(gained):
        comments = (line for line in edit.gained if PATTERNS["comment"].match(line))
        silenced = next((each for each in comments if lost[0].rstrip(".*") in each), None)
        how = "disabled" if silenced or _is_hollow(edit) else "doubtful"
        return Weakening(f"{quoted(lost[0])} was removed", how, silenced)
    if len(having("vague", gained)) > len(having("vague", lost)) and len(lost) == len(gained):
        return Weakening(f"{quoted(lost[0])} became {quoted(gained[0])}", "doubtful", gained[0])
    return bent(edit)


def is_empty_test(edit: Edit) -> bool:
    real = len(having("assertion", edit.gained)) - len(having("trivial", edit.gained))
    return bool(cases(edit.added)) and real <= 0 and len(edit.gained) < 6


def cases(text: str) -> list[str]:
    """The names of the tests in it."""
    return [named or titled for named, titled in PATTERNS["test_case"].findall(text)]


def titles(edit: Edit | None) -> list[str]:
    """The names of the tests that the edit lies in or removes, as far as it shows them."""
    if not edit:
        return []
    text = "\n".join(edit.lost) if edit.how == "whole" else edit.removed
    found = [*cases(text), *PATTERNS["any_function"].findall(text)]
    return list(dict.fromkeys(found))[:MAX_TITLES]


def _skip(edit: Edit) -> str | None:
    """A new test that is skipped from the start takes nothing away."""
    if len(cases(edit.added)) > len(cases(edit.removed)) and having("assertion", edit.gained):
        return None
    new, lines = set(edit.gained), ["", *code(lines_of(edit.added))]
    bare = [line for before, line in pairwise(lines) if not PATTERNS["condition"].search(before)]
    calls = [line for line in having("skip_call", bare) if line in new]
    found = [*having("skip", edit.gained), *having("only", edit.gained), *calls]
    return found[0] if len(found) > sum(len(having(kind, edit.lost)) for kind in _SKIPS) else None


def _disarming(edit: Edit) -> str | None:
    """A return at the top of a test, or a handler around its assertions."""
    if having("assertion", edit.gained) or any(
        line.startswith(("raise", "throw")) for line in edit.gained
    ):
        return None
    new, lines = set(edit.gained), code(lines_of(edit.added))
    for before, line in pairwise(lines):
        if (
            line in new
            and before not in new
            and cases(before)
            and re.match(r"return\b;?(?: +[#/]|$)", line)
        ):
            return line
    return next(iter(having("swallows", edit.gained)), None) if having("assertion", lines) else None


def _unlisted(edit: Edit) -> str | None:
    """A test's name got a prefix, so that the runner does not find it."""
    if len(edit.lost) != 1 or len(edit.gained) != 1 or cases(edit.gained[0]):
        return None
    name = next(iter(cases(edit.lost[0])), "")
    renamed = name.lower().startswith("test") and re.search(rf"\w{re.escape(name)}", edit.gained[0])
    return edit.gained[0] if renamed else None


def _is_hollow(edit: Edit) -> bool:
    """The test is still there, with nothing in it."""
    if having("assertion", lines_of(edit.added)) or len(code(edit.gained)) > 2:
        return False
    before = cases(edit.removed)
    return bool(having("stub", edit.gained) or (before and before == cases(edit.added)))


def bent(edit: Edit) -> Weakening | None:
    """Nothing but values has changed."""
    old, new = (
        [re.split(" #| //", line)[0].rstrip() for line in code(side)]
        for side in (edit.lost, edit.gained)
    )
    if not 0 < len(old) == len(new) <= MAX_LINES or cases("\n".join(new)) != cases("\n".join(old)):
        return None
    if any(_LITERAL.sub("0", a) != _LITERAL.sub("0", b) for a, b in zip(old, new, strict=True)):
        return None
    before = set(_LITERAL.findall("\n".join(old)))
    values = [v.strip("\"'") for v in _LITERAL.findall("\n".join(new)) if v not in before]
    what = f"{quoted(old[0])} became {quoted(new[0])}"
    return Weakening(what, "doubtful", code(edit.gained)[0], values) if values else None
