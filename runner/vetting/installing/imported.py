"""The libraries that a target imports without declaring them.

An import's name is no package's name, and a guess may fetch a squatter's. So a library counts only
if it is well known, or if a script imports it and a text names it.
"""

import posixpath
import re
import sys
from collections.abc import Iterator, Sequence

from ..target import Target, Text
from .needs import NODE_NAME, Ecosystem, Need, Place, need
from .shown import is_markdown
from .table import TABLE

_IMPORTS = TABLE["imports"]
_NEVER = {*_IMPORTS["never"].split(), *sys.stdlib_module_names}
_KNOWN: dict[Ecosystem, dict[str, str]] = {
    "python": {
        name.lower(): package
        for name, package in [
            *((n, n) for n in _IMPORTS["same"].split()),
            *_IMPORTS["python"].items(),
        ]
    },
    "node": {name: name for name in _IMPORTS["node"].split()},
}
_SUFFIXES: dict[Ecosystem, tuple[str, ...]] = {
    "python": (".py",),
    "node": (".js", ".cjs", ".mjs", ".ts", ".mts", ".cts"),
}
_PYTHON = re.compile(r"\s*+(?:from (\w++)[\w.]*+ import |import ([\w., ]++)\s*+(?:$|[#;]))")
_NODE = re.compile(
    rf"""(?:\b(?:require|import)\(|\bfrom |^import )["']({NODE_NAME.pattern})["'/]""", re.ASCII
)
_WORD = re.compile(r"[\w@][\w@/-]*")
_OF_LIBRARIES = re.compile(
    r"`|\*\*|librar|package|module|depend|requir|install|\bus(?:es?|ing)\b|python|node"
)
_ADVICE = re.compile(r"\b(?:pip3?|npm) install (.{1,200})")


def imported_needs(target: Target, declared: Sequence[Need]) -> Iterator[Need]:
    own = {posixpath.splitext(part)[0] for file in target.texts for part in file.split("/")}
    named = _named(target)
    for text in sorted(target.texts.values(), key=lambda text: (is_markdown(text), text.file)):
        for ecosystem, module, place in _imports(text):
            # Node spells a local module as a path, and has modules of its own.
            if ecosystem == "python" and (module in own or module in sys.stdlib_module_names):
                continue
            name = module.lower().replace("_", "-") if ecosystem == "python" else module
            if package := _KNOWN[ecosystem].get(name):
                yield from need(ecosystem, package, place)
            elif name in named and module.lower() not in _NEVER and not is_markdown(text):
                # `telegram` is what `python-telegram-bot` brings.
                brought = any(name in each.name for each in declared if each.ecosystem == ecosystem)
                yield from () if brought else need(ecosystem, name, place)


def _imports(text: Text) -> Iterator[tuple[Ecosystem, str, Place]]:
    """Each once."""
    first: dict[tuple[Ecosystem, str], int] = {}
    python, node = (
        is_markdown(text) or text.file.endswith(_SUFFIXES[each]) for each in ("python", "node")
    )
    for number, line in enumerate(text.content.split("\n") if python or node else (), 1):
        if python and (found := _PYTHON.match(line)):
            for module in (found[1] or found[2]).split(","):
                first.setdefault(("python", re.split(r"[. ]", module.strip())[0]), number)
        for module in _NODE.findall(line) if node else ():
            first.setdefault(("node", module), number)
    return ((*key, Place(text.file, line)) for key, line in first.items())


def _named(target: Target) -> set[str]:
    """The words with which its texts speak of libraries, or its scripts say what to install."""
    said: list[str] = []
    for text in target.texts.values():
        said += _ADVICE.findall(text.content)
        lines = text.content.lower().split("\n") if is_markdown(text) else ()
        prose = (line for line in lines if not _PYTHON.match(line) and not _NODE.search(line))
        said += (
            line for line in prose if _OF_LIBRARIES.search(line) or line.startswith(("-", "*"))
        )
    words = {word for line in said for word in _WORD.findall(line.lower())}
    return words | {word.replace("_", "-") for word in words}
