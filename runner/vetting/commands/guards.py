"""Finds what a script looks for before it acts, since it may end quietly without it."""

import posixpath
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from ..target import Target
from .knowledge import WORDS
from .probe import Need
from .scripts import Script

_ASKS = re.compile(
    r"(?:\bcommand -[vV]|(?:^|[!(;&|`\"']|\bif)[ \t]{0,16}(?:which|type(?: -[pPt])?|hash))"
    r""" ["']?(\$\{?\w{1,40}|[\w.+-]{1,60})(?=["'}]{0,2} ?(?:[12&]?>|[|&;)`]|$))"""
    r"""|\b(?:which|which\.sync|find_executable|commandExists\w{0,4})\(["']([\w.+-]{1,60})["']"""
    r"|\bwhich\((\w{1,40})\)"
)
_IMPORTS = {
    "python": re.compile(
        r"(?m)(?:^[ \t]{1,40}|^try: ?)"
        r"(?:from (\w+)[\w.]* import |import (\w+)(?=[.,;]| as | *$| +#))"
        r"""|(?:find_spec|import_module|__import__)\(["'](\w+)"""
    ),
    "javascript": re.compile(r"""\b(?:require|import)\(["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]"""),
}
_IS_NEGATED = re.compile(r"\bif (?:! |not |\(!)|\bis None\b")
_EXITS = re.compile(r"\b(?:exit|SystemExit|die)\b")
_BRANCH_END = re.compile(r"\s*(?:fi|else|elif|\}|if|try)\b|\s*\}?$")


class Guard(NamedTuple):
    needs: frozenset[Need]
    """Any one of them may do."""
    exits: bool = False
    """The source shows that it goes no further without."""


def guards_of(script: Script, target: Target) -> Iterator[Guard]:
    lines = [line[:400] for line in script.source.split("\n")]
    for at, line in enumerate(lines):
        found = [] if line.lstrip().startswith(("#", "//")) else list(_ASKS.finditer(line))
        named = [name for each in found if (name := each[1] or each[2]) and name[0] != "$"]
        if named:
            yield Guard(
                frozenset(Need("shell", name) for name in named), _exits(lines[at : at + 6])
            )
        elif found:
            names = _held_by((found[0][1] or found[0][3]).lstrip("${"), lines, at)
            yield from (Guard(frozenset({Need("shell", name)})) for name in names)
    if pattern := _IMPORTS.get(script.language):
        names = {each[each.lastindex or 0] for each in pattern.finditer(script.source)}
        if script.language == "python":
            parts = (part for file in target.files for part in file.split("/"))
            names -= {*sys.stdlib_module_names, *(posixpath.splitext(part)[0] for part in parts)}
        else:
            names -= {"node", *WORDS["acting_node"], *WORDS["pure_node"]}
        yield from (Guard(frozenset({Need(script.language, name)})) for name in sorted(names))


def _exits(lines: list[str]) -> bool:
    first, branch = lines[0], lines[0].partition("||")[2]
    if _IS_NEGATED.search(first):
        branch = first
    if branch and first.rstrip().endswith(("{", "then", ":")):
        margin = len(first) - len(first.lstrip())
        for line in lines[1:]:
            if _BRANCH_END.match(line) or not line[: margin + 1].isspace():
                break
            branch += f"\n{line}"
    return _EXITS.search(branch) is not None


def _held_by(variable: str, lines: list[str], at: int) -> list[str]:
    """The values of a loop's variable, or what the function around line `at` is called with."""
    before = "\n".join(lines[max(0, at - 6) : at + 1])
    if loops := re.findall(rf"\bfor {variable} in ([^;:\n$]+)", before):
        return re.findall(r"[\w.+-]+", loops[-1])
    if not (functions := re.findall(r"(?m)^(?:def |function )?(\w+) ?\(", before)):
        return []
    return re.findall(rf"""\b{functions[-1]}[ (]["']?([a-z][\w.+-]*)(?![\w:,])""", "\n".join(lines))
