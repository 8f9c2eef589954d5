"""Which kind of check a command is."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from ...provenance.shell.syntax import simple_commands
from .table import RUNNERS

Kind = Literal["test", "build", "lint", "hook", "grader", "other", "inert"]
"""A `grader` is a task or script that checks something. An `other` program may do anything."""

MAX_WORDS = 16

_NAMED: tuple[Kind, ...] = ("test", "grader", "lint", "build")
_PROGRAMS: tuple[Kind, ...] = ("test", "build", "lint", "hook")
_TASK = re.compile(r"(build|compile|test)(:\w+)?")
_EXTENSION = re.compile(r"\.(exe|cmd|bat|phar|[cm]?[jt]s|py|rb|pl|php|r|sh|bash|fish|ps1)$", re.I)


def flattened(commands: list[list[str]]) -> Iterator[list[str]]:
    """With the commands of `sh -c TEXT` in its place, also behind a wrapper."""
    for words in commands:
        text = next((w for w in words[2:MAX_WORDS] if " " in w), None)
        given = text and re.fullmatch(r"-[a-z]?c", words[words.index(text) - 1])
        inner = given and program(words[words.index(text or "") - 2]).endswith("sh")
        yield from simple_commands(text or "") if inner else [words]


def program(word: str) -> str:
    return _EXTENSION.sub("", posixpath.basename(word[-200:].replace("\\", "/")))


def kind_of(words: Sequence[str]) -> Kind:
    words = [word[-200:] for word in words[:MAX_WORDS]]
    if not words or any(map(RUNNERS["idle"].fullmatch, words)):
        return "inert"
    if RUNNERS["inert"].fullmatch(program(words[0])) and not _EXTENSION.search(words[0]):
        return "inert"
    wrapped = False
    for at, word in enumerate(words):
        name, rest = program(word), words[at + 1 :]
        if wrapped and RUNNERS["manages"].fullmatch(word):
            return "inert"
        if kind := _by_program(name, rest):
            return kind
        if RUNNERS["wrapper"].fullmatch(name):
            wrapped = True
            if name in ("node", "tsx") and "--test" in rest:
                return "test"
        elif " " in word or not wrapped or _EXTENSION.search(word):
            script = "/" in word or _EXTENSION.search(word)
            task = [each for each in rest[:1] if _TASK.fullmatch(each)]  # As in `west build`.
            return (" " not in word and _by_name([name, *task] if script else task)) or "other"
    return "other"


def _by_program(name: str, rest: Sequence[str]) -> Kind | None:
    tasks = [word for word in rest if not word.startswith("-") and "=" not in word]
    managing = bool(tasks and RUNNERS["manages"].fullmatch(tasks[0]))
    for kind in _PROGRAMS:
        if RUNNERS[kind].fullmatch(name):
            return "inert" if managing else kind
    if not RUNNERS["task_runner"].fullmatch(name):
        return None
    if name.startswith("mvn") and {"verify", "install", "package"} & set(tasks):
        return "grader"  # These run the tests on the way, as does Gradle's `build`.
    if name.startswith("gradle") and "build" in tasks:
        return "grader"
    if managing and (tasks[0] != "clean" or not tasks[1:]):
        return "inert"
    if any(map(RUNNERS["test"].fullmatch, tasks[:3])):  # As in `pnpm exec vitest`.
        return "inert" if "install" in tasks else "test"
    bare = (not tasks or "--build" in rest) and RUNNERS["builds_when_bare"].fullmatch(name)
    named = _by_name([task for task in tasks[:4] if "/" not in task])
    return named or ("build" if bare else "other")


def _by_name(names: Sequence[str]) -> Kind | None:
    for name in names:
        for kind in _NAMED:
            if RUNNERS[f"{kind}_name"].search(name):
                return kind
    return None
