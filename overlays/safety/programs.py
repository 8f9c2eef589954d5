"""What the rules know of common programs, and of their command lines."""

import posixpath
import re
from functools import lru_cache
from itertools import pairwise

from ...graph.procedures import Row
from ...provenance.passes.operands import SHELL
from ...provenance.syscalls.files import absolute, normal


def _any_of(names: str) -> re.Pattern[str]:
    """Matches these programs, also with a target before them or a version after."""
    choices = "|".join(map(re.escape, names.split()))
    return re.compile(rf"(\w+-linux-\w+-)?({choices})(-?[\d.]+)?")


INSTALLERS = _any_of(
    "pip pipx pipenv poetry pdm uv uvx hatch conda mamba micromamba npm npx pnpm yarn corepack "
    "cargo rustup go gem bundle composer mvn gradle apt apt-get dpkg apk dnf yum __pip-runner__.py"
)
INSTALLS_THROUGH_OTHERS = _any_of("venv virtualenv ensurepip dpkg")
COMPILERS = _any_of(
    "cc gcc g++ c++ cc1 cc1plus collect2 clang clang++ as ld ld.lld ld.gold ld.bfd mold rustc go "
    "compile link asm gfortran ghc zig nvcc javac tcc ocamlopt swiftc dotnet ccache"
)
BUILDERS = _any_of(
    "make gmake cmake ninja meson bazel cargo go mvn gradle configure autoconf autoreconf "
    "pytest py.test unittest tox nox ctest bats prove rspec jest vitest mocha"
)
COPIERS = _any_of("cp mv install strip rsync tar bsdtar unzip 7z cpio git")
SWEEPERS = _any_of(
    "grep egrep fgrep rg ag ack tar bsdtar zip 7z cpio cp rsync git diff wc file cloc tokei "
    "md5sum sha1sum sha256sum cksum docker prettier npm"
)
DECODERS = _any_of("base64 base32 basenc xxd uudecode openssl gpg rev")
PYTHON = _any_of("python pypy")
INTERPRETERS = _any_of("python pypy node nodejs perl ruby php lua")

_SHELL_OR_INTERPRETER = re.compile(f"{SHELL.pattern}|{INTERPRETERS.pattern}")
_TEST_SCRIPT = re.compile(r"(^|[/_.-])(tests?|specs?)([/_.-]|$)")
_TEST_COMMAND = re.compile(r"(\S+ )?\S*\b(npm|pnpm|yarn|node)\S* (run )?(--)?test\b")
_PROGRAM_FOLDER = re.compile(r"/(s?bin|\.bin|libexec|lib|pkg/tool|node_modules)/")
_WORD = re.compile(r"""[^\s'"=@<;,]+""")
_SETTING_OPTIONS = ("--netrc-file", "--kubeconfig", "--userconfig", "--env-file", "--file")


def is_shell(process: Row) -> bool:
    return bool(SHELL.fullmatch(process.get("program") or ""))


def interprets(process: Row) -> bool:
    return bool(_SHELL_OR_INTERPRETER.fullmatch(process.get("program") or ""))


def is_installed(path: str) -> bool:
    """A script that merely bears a tool's name gets none of its privileges."""
    return bool(_PROGRAM_FOLDER.search(path))


def tool_name(process: Row) -> str:
    """The program, or what it interprets: `pip` for `python3 -m pip`, `npm` for `node bin/npm`."""
    program: str = process.get("program") or ""
    if not INTERPRETERS.fullmatch(program):
        return program
    words: list[str] = process["name"].split(maxsplit=6)[1:6]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.startswith("-") and word.endswith("m") and PYTHON.fullmatch(program):
            return following.partition(".")[0]
        if not word.startswith("-"):
            script = re.sub(r"(-cli)?\.[cm]?js$", "", posixpath.basename(word))
            return script if is_installed(word) else program
    return program


def runs_tests(process: Row) -> bool:
    program = process.get("program") or ""
    script = (process.get("operand") or "") if interprets(process) else program
    tail = "/".join(script.split("/")[-2:])
    return bool(_TEST_SCRIPT.search(tail) or _TEST_COMMAND.match(process["name"]))


def names_file(process: Row, paths: tuple[str, ...]) -> bool:
    """The command line gives the file, and not as the program's own settings."""
    return not _paths_in(process.get("name") or "", process.get("cwd")).isdisjoint(paths)


@lru_cache(maxsize=256)
def _paths_in(command: str, cwd: str | None) -> frozenset[str]:
    words: list[str] = _WORD.findall(command)
    given = (
        re.sub(r"^(-\w|file://)(?=/)", "", word)
        for before, word in pairwise(words)
        if before not in _SETTING_OPTIONS
    )
    return frozenset(normal(absolute(word, cwd)) for word in given)
