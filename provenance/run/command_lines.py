"""What the command line of a process shows."""

import posixpath
import re
import shlex
from functools import lru_cache
from itertools import pairwise

from ...core import programs
from ...core.paths import system_of
from ...core.spelling import Spelling
from ..entities import Process

_TEST_SCRIPT = re.compile(r"(^|[/_.-])(tests?|specs?)([/_.-]|$)")
_TEST_COMMAND = re.compile(r"(\S+ )?\S*\b(npm|pnpm|yarn|node)\S* (run )?(--)?test\b")
_PROGRAM_FOLDER = re.compile(r"^\$PATH/|/(s?bin|\.bin|libexec|lib|pkg/tool|node_modules)/")
_PATH_LIKE = re.compile(r"""[^\s'"=@<;,]+""")
_SETTING_OPTIONS = ("--netrc-file", "--kubeconfig", "--userconfig", "--env-file", "--file")


def words(process: Process) -> list[str]:
    """Its arguments, from the command line, which unlike `argv` is masked and stored."""
    return list(_split(process.command))


@lru_cache(maxsize=4096)
def _split(command: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command))
    except ValueError:  # It was cut within quotes.
        return tuple(command.split())


def is_installed(path: str) -> bool:
    """A script that merely bears a tool's name gets none of its privileges."""
    return bool(_PROGRAM_FOLDER.search(path))


def tool_name(process: Process) -> str:
    """The program, or what it interprets: `pip` for `python3 -m pip`, `npm` for `node bin/npm`."""
    program = process.program.removesuffix(".exe")
    if program not in programs.INTERPRETERS:
        return program
    words = process.command.split(maxsplit=6)[1:6]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.startswith("-") and word.endswith("m") and program in programs.PYTHONS:
            return following.partition(".")[0]
        if not word.startswith("-"):
            script = re.sub(r"(-cli)?\.[cm]?js$", "", posixpath.basename(word))
            return script if is_installed(word) else program
    return program


def runs_tests(process: Process) -> bool:
    script = (process.operand or "") if programs.runs_code(process.program) else process.program
    tail = "/".join(script.split("/")[-2:])
    return bool(_TEST_SCRIPT.search(tail) or _TEST_COMMAND.match(process.command))


def names_file(process: Process, paths: tuple[str, ...]) -> bool:
    """The command line gives the file, and not as the program's own settings."""
    return not _paths_in(process.command, process.cwd).isdisjoint(paths)


@lru_cache(maxsize=256)
def _paths_in(command: str, cwd: str | None) -> frozenset[str]:
    words: list[str] = _PATH_LIKE.findall(command)
    given = (
        re.sub(r"^(-\w|file://)(?=/)", "", word)
        for before, word in pairwise(words)
        if before not in _SETTING_OPTIONS
    )
    system = system_of(cwd)
    spelling = Spelling(None if system == "linux" else system)
    return frozenset(spelling.locate(word, cwd) for word in given)
