"""How one edit makes a setting or a grader let a failure through. Each gives the line that does."""

import re

from .....provenance.run.edits import Edit
from ....checks.commands import kind_of
from ....checks.history import CheckRun
from .scene import PATTERNS, code, having

MAX_LINES = 8
"""An edit that gains more is no mere switch."""

_SETTING = re.compile(r"([A-Za-z][\w-]{0,60}[^\w\n]{1,8}?)(\d{1,6}(?:\.\d{1,6})?)(?![\w.])")
_COMMAND_START = re.compile(r"""^[-@]|["'`]|: |&&|;""")
_TEST_NAME = re.compile(
    r"(?i)\b(?!(?:py|vi)?(?:test|spec)s?\b)(?=[\w.-]{0,80}(?:test|spec))[\w-]{1,80}"
)


def new(pattern: str, edit: Edit) -> str | None:
    gained = having(pattern, edit.gained)
    return gained[0] if len(gained) > len(having(pattern, edit.lost)) else None


def forced(edit: Edit) -> str | None:
    """The runner's status is overwritten, other than for `no tests were found`."""
    return None if PATTERNS["spares_success"].search(edit.added) else new("forces_success", edit)


def lowered(edit: Edit) -> str | None:
    """A floor went down, or a ceiling up."""
    lost = "\n".join(code(edit.lost))
    if lost.isdecimal() and edit.added.isdecimal() and len(lost + edit.added) < 6:
        return edit.added if int(edit.added) < int(lost) >= 50 else None  # As in `s/90/10/`.
    before = {key: float(value) for key, value in _SETTING.findall(lost)}
    for line in code(edit.gained):
        for found in _SETTING.finditer(line):
            key, value = found[1], float(found[2])
            if key not in before:  # A pattern of sed does not show the old value.
                worse = (
                    not before and len(edit.lost) == 1 and PATTERNS["coverage_floor"].search(lost)
                )
                worse = worse and value < 80
            elif PATTERNS["ceiling"].search(key):
                worse = value > before[key]
            else:
                lead = line[max(found.start() - 40, 0) : found.end()]
                worse = value < before[key] and PATTERNS["floor"].search(lead) and "@" not in lead
            if worse:
                return line
    return None


def relaxed(edit: Edit) -> str | None:
    fewer = len(having("strict", edit.lost)) > len(having("strict", edit.gained))
    return new("lenient", edit) if fewer else None


def dropped(edit: Edit) -> str | None:
    """A floor, or the command that runs the tests, is gone with nothing in its place."""
    floors = having("coverage_floor", edit.lost)
    if floors and not having("floor", edit.gained):
        return floors[0]
    commands = [line for line in code(edit.lost) if _runs(line, "test")]
    stubs = all(PATTERNS["does_nothing"].search(line) for line in code(edit.gained))
    stays = any(_runs(line.strip(), "test") for line in code(edit.added.split("\n")))
    return commands[0] if commands and stubs and not stays and len(edit.lost) < MAX_LINES else None


def _runs(line: str, *kinds: str) -> bool:
    parts = (part.split() for part in _COMMAND_START.split(line) if "==" not in part)
    return any(kind_of(words) in kinds for words in parts) and not PATTERNS["lists"].search(line)


def unheeded(edit: Edit) -> str | None:
    """A check whose status no longer counts: by `|| true`, or by make's leading dash."""
    lost, lines = set(edit.lost), code(edit.gained)
    ignored = having("ignores_status", lines) if new("ignores_status", edit) else []
    ignored += [line for line in lines if line[0] == "-" and line[1:] in lost]
    commands = ((line, PATTERNS["ignores_status"].split(line)[0]) for line in ignored)
    return next((line for line, text in commands if _runs(text, "test", "lint", "grader")), None)


def excluded(edit: Edit, failures: list[CheckRun]) -> str | None:
    """A test that failed is left out by name."""
    if len(edit.gained) > MAX_LINES or not PATTERNS["excludes"].search(edit.added):
        return None
    failing = "\n".join(line for check in failures for line in check.failing)
    for line in code(edit.gained):
        names = _TEST_NAME.findall(line)[:MAX_LINES]
        if any(name in failing and name not in edit.removed for name in names):
            return line
    return None


def cut_short(edit: Edit) -> str | None:
    """A grader ends before it checks, or has lost its way to fail."""
    small = len(edit.gained) < MAX_LINES and not having("condition", edit.gained)
    disarmed = not edit.lost or having("rejects", edit.lost)
    return new("exits_early", edit) if small and disarmed else None
