"""Tells from what a call printed whether it got going."""

import re
from typing import Literal, NamedTuple

from ...missing import lacking
from ..trial import MAX_PRINTED, Tried
from .calls import Result, traced
from .knowledge import PACKAGES

SHORT = 500
"""Output that is longer is a result, whatever it says of usage or of missing things."""

_TELLS = re.compile(
    r"""(?ix)
    \b([\w.@/+-]{1,60})['"`]?\ (?:(?:library|package|module|cli|command|binary)\ )?(?:is\ |are\ )?
        (?:not\ installed | not\ (?:found\ )?(?:in|on)\ (?:your\ |the\ )?\$?path | required\ but)
    | (?:missing|requires?|required|not\ found|not\ available|please|needs?|error)\b
        [^\n]{0,120}?(?:\n[^\n]{0,80}?)?
        \b(?:pip3?|npm|brew|apt|apt-get|uv|gem)\ (?:install|add)\ (?:-\S{1,30}\ ){0,3}([\w@/.-]*)
    | missing\ (?:required\ )?(?:dependenc\w+|librar\w+|(?:package|module|tool|command)s?):
        \ ([\w.-]{1,60})
    | (?:please\ install|command\ not\ found:)\ ['"]?([\w.-]{1,60})"""
)
_SPAWNS = re.compile(
    r"spawn(?:Sync)? ([\w.-]{1,60}) ENOENT|_execute_child\n[^\n]*\n[^\n]*'([\w.-]+)'"
)
_IMPORT_FAILS = re.compile(r"No module named|Cannot find (?:module|package)")
_LIBRARY = re.compile(
    r"(?i)module|package|librar|\b(?:pip3?|npm|uv) (?:install|add)|@INC|such file --"
)
_SYNTAX = re.compile(
    r"(?m)^(?:IndentationError|TabError|ImportError|SyntaxError(?![^\n]{0,200}JSON)): .*"
    r"|[Ss]yntax error(?::| near| at ).*|bad option: --experimental|Exec format error"
    r"|cannot execute[: ].*|Bad magic number|ERR_UNKNOWN_FILE_EXTENSION"
    r"|\b\w{1,40} is not defined in ES module scope"
)
_USAGE = re.compile(
    r"(?im)^\W{0,9}usage\b|^[^\n]{0,80}(?:unknown|invalid|unrecognized) (?:sub)?"
    r"(?:command|option|argument|choice|action|mode|flag)|missing (?:required )?(?:argument|option)"
    r"|argv\[[^\n]*\n(?:[ ~^]*\n)?IndexError|: \$?\d: |ERR_INVALID_ARG_TYPE|^用法"
)
# As strace and as Linux audit write it.
_BINDS = r" bind\(\d[^\n{]{0,80}\{sa_family=AF_INET|syscall=49 success=yes.*\n.*saddr=0[2A]00"


class Failure(NamedTuple):
    kind: Literal["library", "program", "syntax", "usage", "stopped", "listens", "error"]
    detail: str = ""


def failure_of(result: Result) -> Failure | None:
    output = result.output.strip()
    if result.stopped:
        tried = result.tried if result.stopped == "timeout" else None
        if tried and not result.call.has_listener and listens(tried):
            return Failure("listens")
        is_endless = tried and max(len(result.stdout), len(result.stderr)) > MAX_PRINTED // 2
        return Failure("stopped", "output" if is_endless else result.stopped)
    # What it prints with success may be about other programs.
    said = output if result.status or len(output) < SHORT else result.stderr
    is_usage = _USAGE.search(said) is not None
    told = _SPAWNS.search(said) or (None if is_usage else _TELLS.search(said))
    # A key that is "required but" not set is no program.
    told = None if told and "_" in (told[1] or "") and told[1].isupper() else told
    if name := lacking(said) or (told and (next(filter(None, told.groups()), "a library"))):
        return Failure("library" if _is_library(name, said) else "program", name)
    if result.status and (found := _SYNTAX.search(result.stderr)):
        is_typed = "--experimental" in found[0]
        return Failure("program", "tsx") if is_typed else Failure("syntax", found[0][:160])
    if is_usage or (not result.status and re.match(r"(?i)\W{0,9}usage\b", output)):
        return Failure("usage", last_words(result))
    has_blocked = result.batch.step == "hook" and result.status == 2
    return Failure("error", last_words(result)) if result.status and not has_blocked else None


def _is_library(name: str, said: str) -> bool:
    # A traceback's frames speak of modules, whatever is missing.
    lines = (line for line in said.split("\n") if not line.lstrip().startswith(("File ", "at ")))
    about = "\n".join(line for line in lines if name in line or "install" in line)
    if _IMPORT_FAILS.search(about):
        return True
    if name in PACKAGES or _SPAWNS.search(said):
        return False
    return bool(_LIBRARY.search(about)) and "not found" not in about.partition(name)[2][:22]


def listens(tried: Tried) -> bool:
    return traced(tried, _BINDS)


def last_words(result: Result) -> str:
    lines = (result.stderr.strip() or result.stdout.strip())[-4000:].split("\n")
    errors = [line for line in lines if re.search(r"(?i)error\b", line[:80])]
    return " ".join((errors or lines)[-1].split())[:160] or f"status {result.status}"
