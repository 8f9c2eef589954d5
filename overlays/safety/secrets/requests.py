"""Which words of a command go to its host as content, and which only log it in."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from ....provenance.entities import Process
from ....provenance.masking.masker import secrets_in
from ....provenance.run import command_lines
from .context import Context
from .table import pattern
from .values import is_secret_variable

Position = Literal["content", "parameter", "login"]
"""A `parameter` is one such as `?token=`, which may be either of the others."""

MIN_HIDDEN_BODY = 32

_STATEMENT_END = re.compile(r"(?<!\\)\n|&&|\|\||; ")
_USER_IN_URL = re.compile(r"(?<=://)[^/@\s]{1,300}@")
_TAKES_INPUT = re.compile(r"(?:^|=|^-\w{1,4})[@<][^@]*$|^[\w-]{1,40}@[^@]*$")
_TAKES_FILE = re.compile(
    r"(?i)(?-i:-[a-zA-Z]{0,4}T)|--(?:upload-file|post-file|body-file|input)|-infile"
)
_DOCUMENT = re.compile(r"""<<-? ?['"](\w{1,40})['"].*?(?:\n\s{0,9}\1\b|\Z)|\\\$\w+""", re.DOTALL)
_QUOTED = re.compile(r"""(?P<double>"(?:\\.|[^"\\])*+"?)|'[^']*+'""", re.DOTALL)
_FIELD = re.compile(r"""(["'][\w-]{1,40}["']\s?:)\s?(?:\w{1,9}\.)?$""")
_COMPUTED = re.compile(r"[$`]")


@dataclass
class Request:
    body: list[str] = field(default_factory=list[str])
    rest: list[str] = field(default_factory=list[str])
    """Addresses, other headers, and operands."""
    login: list[str] = field(default_factory=list[str])
    takes_input: bool = False
    """The body is a file or the standard input."""
    as_file: bool = False
    """That is uploaded as a file, and is not the text of a request."""
    expanded: bool = False
    """The words are as the program got them, so what a script computed does not show."""

    def position(self, marker: re.Pattern[str]) -> Position | None:
        """The most exposed place in which it stands."""
        found = [
            bool(pattern("requests", "login_parameter").search(word[: each.start()][-40:]))
            for word in (*self.body, *self.rest)
            for each in marker.finditer(word)
        ]
        if found:
            return "parameter" if all(found) else "content"
        return "login" if any(map(marker.search, self.login)) else None

    def computes(self, words: list[str]) -> bool:
        if self.expanded:
            return any(len(word) >= MIN_HIDDEN_BODY or secrets_in(word) for word in words)
        return any(map(_COMPUTED.search, words))

    @property
    def queries(self) -> list[str]:
        return [word.partition("?")[2] for word in self.rest if "?" in word]


def request_of(context: Context, process: Process, host: str) -> Request:
    """From the script's own words where they are known, as those still name its variables."""
    words = command_lines.words(process)[1:]
    # PowerShell's player does not keep the names of variables.
    if not process.pid and "$unknown" not in process.command:
        return _parsed(words, process.program, expanded=False)
    written = (_as_written(text, process.program, host) for text in context.texts(process))
    found = next(filter(None, written), None)
    request = _parsed(
        list(found or words), process.program, expanded=bool(process.pid) and not found
    )
    request.takes_input |= _parsed(words, process.program, expanded=True).takes_input
    return request


@lru_cache(maxsize=256)
def _as_written(script: str, program: str, host: str) -> tuple[str, ...]:
    words: list[str] = []
    start = re.compile(rf"(?i)\b(?:{re.escape(program)}|irm|iwr)(?:\.exe)? ")
    for statement in _STATEMENT_END.split(script) if host in script else ():
        *before, arguments = start.split(statement, maxsplit=1)
        if before and host in arguments:
            try:
                words += shlex.split(arguments.replace("\\\n", " "))
            except ValueError:
                words += arguments.split()
    return tuple(words)


@lru_cache(maxsize=64)
def expanding(script: str) -> str:
    """Without the parts in which a shell takes `$` as it stands."""
    return _QUOTED.sub(lambda found: found["double"] or "", _DOCUMENT.sub("", script))


def variables_in(code: str) -> Iterator[tuple[str, Position]]:
    """The secrets that a program takes from its environment."""
    logs_in = pattern("code", "logs_in")
    usual: Position = "login" if logs_in.search(code) else "content"
    for found in pattern("code", "variable").finditer(code):
        field = _FIELD.search(code[max(found.start() - 60, 0) : found.start()])
        parameter = field and pattern("requests", "login_parameter").search(field[1])
        plain = field and not parameter and not logs_in.search(field[1])
        if is_secret_variable(found[1]):
            yield found[1], "content" if plain else "parameter" if parameter else usual


def _parsed(words: list[str], program: str, *, expanded: bool) -> Request:
    request, option = Request(expanded=expanded), ""
    # HTTPie has no options for content: each item after the address is some.
    by_items = program in ("http", "https", "xh", "xhs")
    for word in words:
        given = word if word.startswith("-") else option
        option = word if word.startswith("-") and "=" not in word and "@" not in word else ""
        name = given.partition("=")[0]
        is_item = by_items and not given and "://" not in word and bool(re.search("[=@]", word))
        if _logs_in(name, word, program):
            request.login.append(word)
        elif is_item or pattern("requests", "body_options").match(name):
            request.body.append(word)
            file = _TAKES_FILE.match(name) or _TAKES_INPUT.search(word)
            request.takes_input |= bool(file)
            request.as_file |= bool(file and pattern("requests", "file_options").match(name))
        else:
            request.login += _USER_IN_URL.findall(word)
            request.rest.append(_USER_IN_URL.sub("", word))
    # These take their body from a pipe without being told.
    request.takes_input |= by_items or (program.startswith("Invoke-") and "-Method" in words)
    return request


def _logs_in(option: str, word: str, program: str) -> bool:
    if option == "-F" and program != "ssh":
        return False
    if pattern("requests", "login_options").match(option):
        return program not in ("gh", "glab")
    if option.lower() == "-headers":
        return bool(pattern("code", "logs_in").search(word))
    return bool(pattern("requests", "login_header").match(word))
