"""What each harness is like, as data.

A folder here is a harness. Its `harness.toml` has the keys of `Harness`, and its `adapter.toml`, if
it has one, says how `spoor run` installs and starts it, and where it leaves its sessions.
`others.toml` has the tools and patterns of all the rest.
"""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from ..settings import Setting, read_setting

FOLDER = Path(__file__).parent

ToolKind = Literal[
    "shell",
    "powershell",
    "python",
    "javascript",
    "code",  # An argument names the language.
    "type",  # It types into a command that is still running.
    "patch",
    "read",
    "search",  # It shows what the files below a path hold.
    "write",
    "delete",
    "move",
    "copy",
    "editor",  # The argument `command` says whether it views or changes the file.
    "fetch",
    "delegate",
    "inert",  # It runs no code, and shows or changes no file's content.
]
PatternKind = Literal[
    "programs", "folders", "logins", "settings", "instructions", "memory", "state", "snapshots"
]

_PLACEHOLDERS: dict[str, PatternKind] = {f"$harness.{kind}": kind for kind in get_args(PatternKind)}
_PLACEHOLDER = re.compile(r"\$\{?harn\w*(\.\w*)?", re.IGNORECASE)
"""Misspelt ones too, which would else be taken for a path and never match."""
_NOTHING = "(?!)"
_PROBES = r"^(\S*/)?(git|getconf|lsb_release|uname|which|ps|pgrep|ldd|locale)( |$)"
"""What any harness runs to learn where it is."""
_SCRATCH = r"^/(tmp|dev|proc)/|/\.cache(/|$)"
_MAX_COMMAND = 1000


def _compiling(expression: str) -> str:
    try:
        return re.compile(expression).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None


Expression = Annotated[str, AfterValidator(_compiling)]
"""A regular expression, which may match anywhere in the text."""


class Names(Setting):
    tools: dict[ToolKind, list[str]] = Field(default={})
    """The names of its tools, by what they do."""
    patterns: dict[PatternKind, list[str]] = Field(default={})
    """What rules and the filter mean by `$harness.KIND`, as globs."""


class Harness(Names):
    name: str = ""
    """That of its folder."""
    programs: Expression
    """Matches the program, or the script that node or bun runs."""
    programs_if_named: list[Expression] = Field(default=[])
    """Names that other programs bear too. They count if the run is known to be this harness's."""
    housekeeping: Expression = _NOTHING
    """Matches the command lines that it runs for itself, and with them all that they start."""
    wrappers: Expression = _NOTHING
    """Matches a shell that prepares a tool call and then becomes it."""
    own_paths: Expression = _NOTHING
    """Matches the files that it keeps for itself."""

    def is_run_by(self, program: str, script: str | None) -> bool:
        names = (program, script or "") if program in ("node", "bun") else (program,)
        return any(re.search(self.programs, name) for name in names)

    def keeps_house(self, argv: list[str]) -> bool:
        return _fits(f"{_PROBES}|{self.housekeeping}", argv)

    def wraps(self, argv: list[str]) -> bool:
        return _fits(self.wrappers, argv)

    def owns(self, path: str) -> bool:
        return bool(re.search(f"{self.own_paths}|{_SCRATCH}", path))


def _fits(pattern: str, argv: list[str]) -> bool:
    return bool(re.search(pattern, " ".join(argv)[:_MAX_COMMAND], re.DOTALL))


@cache
def known() -> dict[str, Harness]:
    return {
        path.parent.name: read_setting(path, Harness).model_copy(update={"name": path.parent.name})
        for path in sorted(FOLDER.glob("*/harness.toml"))
    }


def named(name: str) -> Harness:
    """A harness that is not described here is known by its program's name alone."""
    own = rf"(^|/){re.escape(name)}$"
    for harness in known().values():
        if re.match(rf"{re.escape(harness.name)}(?![a-z])", name.lower()):
            programs = "|".join([harness.programs, *harness.programs_if_named, own])
            return harness.model_copy(update={"programs": programs})
    return Harness(name=name, programs=own)


def tool_kind(tool: str) -> ToolKind | None:
    """What a tool of this name does in any harness, however the name is spelled."""
    return _tool_kinds().get(_plain(tool))


@cache
def _tool_kinds() -> dict[str, ToolKind]:
    tables = [harness.tools for harness in _all()]
    return {_plain(name): kind for table in tables for kind in table for name in table[kind]}


def expanded(patterns: list[str]) -> list[str]:
    """A pattern with `$harness.KIND` in it becomes one for each of that kind, of every harness."""
    return [each for pattern in patterns for each in _expanded(pattern)]


Patterns = Annotated[list[str], AfterValidator(expanded)]
"""Of paths or programs. They may name those of all harnesses."""


def _expanded(pattern: str) -> list[str]:
    if not (found := _PLACEHOLDER.search(pattern)):
        return [pattern]
    if not (kind := _PLACEHOLDERS.get(found[0])):
        raise ValueError(f"{found[0]} is unknown; there are {', '.join(_PLACEHOLDERS)}")
    before, after = pattern[: found.start()], pattern[found.end() :]
    if _PLACEHOLDER.search(after):
        raise ValueError("a pattern takes only one $harness")
    return [before + own + after for harness in _all() for own in harness.patterns.get(kind, [])]


@cache
def _all() -> list[Names]:
    return [read_setting(FOLDER / "others.toml", Names), *known().values()]


def _plain(tool: str) -> str:
    return re.sub("[_ -]", "", tool.lower())


def adapters() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(FOLDER.glob("*/adapter.toml"))}
