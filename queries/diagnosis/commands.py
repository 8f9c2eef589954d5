"""The commits and packages that command lines and their output tell of."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...graph.procedures import Row
from ...provenance.declared.usage import Usage, understand
from ...provenance.shell.words import Word
from .stored import words_of

COMMANDS = r"(?s)\S+ (?:\S+ ){0,8}(?:commit|install|i|add|get|require)(?: .*)?"
"""Matches the command lines that may commit or install."""

_INSTALLS = re.compile(r"(?!git|gh)[\w-]+-(install|i|add|get|require)")
_COMMITTED = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)", re.MULTILINE)
_NOT_COMMITTED = re.compile(r"nothing (added )?to commit|no changes added to commit")
_INSTALLED = re.compile(
    r"Successfully installed|\b(added|Installed) \d+ package|^Setting up ", re.MULTILINE
)
_NOT_INSTALLED = re.compile(
    r"No matching distribution|externally-managed-environment"
    r"|npm (ERR!|error) code|Unable to locate package"
)
_MESSAGE_OPTION = re.compile(r"-[a-zA-Z]*m|--message")


def _usage(process: Row) -> Usage | None:
    usage = understand(
        posixpath.basename(process["program"]), list(map(Word, words_of(process)[1:]))
    )
    return usage if usage and not usage.idle and "--dry-run" not in usage.flags else None


def _succeeded(process: Row, failure: re.Pattern[str]) -> bool:
    """A transcript gives the status of a whole call, which a pipe may hide."""
    if process["exit_code"] is not None:
        return process["exit_code"] == 0
    result = process["result"]
    failed = not result or result["failed"] or result["rejected"]
    return not failed and not failure.search(result["text"] or "")


def _output(process: Row) -> str:
    return (process["result"] and process["result"]["text"]) or ""


def commits(processes: Iterable[Row]) -> Iterator[str]:
    """Each by its subject, after its hash where git printed that."""
    told: set[int] = set()
    for process in processes:
        if not (usage := _usage(process)) or usage.name != "git-commit":
            continue
        if printed := _COMMITTED.findall(_output(process)):
            if process["result"]["seq"] not in told:
                told.add(process["result"]["seq"])
                yield from (f"{hash[:7]} {subject.strip()}" for hash, subject in printed)
        elif _succeeded(process, _NOT_COMMITTED):
            words = words_of(process)
            given = (b for a, b in pairwise(words) if _MESSAGE_OPTION.fullmatch(a))
            yield next(given, "(no message seen)").strip().partition("\n")[0]


def packages(processes: list[Row]) -> Iterator[str]:
    """Those asked for by name. A project's own dependencies are given as the command."""
    for process in processes:
        if not (usage := _usage(process)) or not _INSTALLS.fullmatch(usage.name):
            continue
        confirmed = process["exit_code"] is None and _INSTALLED.search(_output(process))
        if confirmed or _succeeded(process, _NOT_INSTALLED):
            words = words_of(process)
            of_options = {b for a, b in pairwise(words) if a in usage.program.roles and a != "-e"}
            of_options |= {word.partition("=")[2] for word in words if word.startswith("--")}
            given = usage.words(*usage.program.operands, "remote")
            names = [word.text for word in given if word.text not in of_options | {"."}]
            yield from names or [f"dependencies ({usage.name.replace('-', ' ')})"]
