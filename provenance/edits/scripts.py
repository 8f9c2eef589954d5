"""The changes in a sed script, or in a few lines of inline code. Neither is run."""

import re
from collections.abc import Iterator

from ..shell.words import unescaped
from .change import Change

MAX_SED = 20_000

_ADDRESS = r"(?:\d++|\$|/(?:[^/\\\n]|\\.){0,500}+/)"
_SED_COMMAND = re.compile(
    rf"[\s;{{}}]*+(?P<first>{_ADDRESS})?(?:,\+?(?P<last>{_ADDRESS}))?[\s{{]*+(?:"
    r"s(?P<mark>[^\w\s\\])(?P<old>(?:\\.|(?!(?P=mark)).)*+)(?P=mark)"
    r"(?P<new>(?:\\.|(?!(?P=mark)).)*+)(?P=mark)\w*+"
    r"|(?P<verb>[aic])\\?\n?(?P<text>(?:[^\n\\]|\\.)*+)|(?P<other>[dnNpq]))",
    re.DOTALL,
)
_PATTERN_SYNTAX = re.compile(r"\\[sb<>][*+]?|\[\[:\w{1,9}:\]\][*+]?|\\\d|\$\d|^\^|\$$|\\[()]")
_STRING = (
    r'''r?(?<!\\)(?:"""(?:[^\\"]|\\.|"(?!""))*+"""|'{3}(?:[^\\']|\\.|'(?!''))*+'{3}'''
    r"""|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
)
_VALUE = rf"(?:{_STRING}|\w++)"
_IN_CODE = re.compile(
    rf"\b(?P<name>\w++) ?= ?(?P<value>{_STRING})"
    rf"|\b(?:replace(?:All)?|g?sub)\(\s*+(?P<old>{_VALUE}),\s*+(?P<new>{_VALUE})"
    rf"|\b(?:write(?:_text)?\(|(?:write|append)FileSync\([^,\n]{{1,200}},)\s*+(?P<text>{_STRING})"
    r"|\bjson\.dump\((?P<data>\{[^()]{1,2000}\})"
    rf"|{_STRING}",
    re.DOTALL,
)
_KEY_SET = re.compile(
    rf"""(?:\.(\w{{1,60}}+)|['"]([\w:-]{{1,60}})['"]\]?) ?[=:] ?({_STRING})""", re.DOTALL
)
_DUMPS = re.compile(r"json\.dump|JSON\.stringify")
_APPENDS = re.compile(r"""appendFile|, ?(?:mode=)?['"]a['"]""")


def sed_changes(script: str) -> Iterator[Change]:
    """A pattern stands for the text that it matches. Perl's `s///` reads the same."""
    at, script = 0, script[:MAX_SED]
    while command := _SED_COMMAND.match(script, at):
        at, first, last = command.end(), command["first"] or "", command["last"]
        addressed = _plain(first[1:-1]) if first.startswith("/") else ""
        numbered = first.isdecimal() and (last or first).isdecimal() and len(command[0]) < 999
        lines = (int(first), int(last or first)) if numbered else None
        if command["mark"]:
            # What a pattern such as `^` is applied to shows only in the address.
            old = _plain(command["old"])
            new = _plain(re.sub(r"(?<!\\)&", lambda _, old=old: old[:200], command["new"]))
            yield Change(None, old or addressed, new if old else new + addressed)
        elif command["verb"] == "c" or command["other"] == "d":
            yield Change(None, addressed, _plain(command["text"] or ""), lines=lines)
        elif command["verb"]:
            yield Change(None, addressed, f"{_plain(command['text'])}\n{addressed}")


def _plain(pattern: str) -> str:
    text = _PATTERN_SYNTAX.sub("", pattern.replace("\\n", "\n").replace("\\t", "\t"))
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)


def code_changes(code: str) -> Iterator[Change]:
    """Strings that Python, JavaScript or Ruby replace or write. The file is not looked for."""
    values: dict[str, str] = {}
    how = "append" if _APPENDS.search(code) else "whole"
    for found in _IN_CODE.finditer(code):
        if found["name"]:
            values[found["name"]] = _unquoted(found["value"])
        elif found["old"]:
            old, new = (values.pop(v, None) or _unquoted(v) for v in found.group("old", "new"))
            yield Change(None, old, new)
        elif found["text"] or found["data"]:
            yield Change(None, "", found["data"] or _unquoted(found["text"]), how)
            how = "append"
    if _DUMPS.search(code) and ("json.load" in code or re.search(r"JSON\.parse|require\(", code)):
        for dotted, quoted, value in _KEY_SET.findall(code):
            yield Change(None, "", f'"{dotted or quoted}": "{_unquoted(value)}"')


def _unquoted(literal: str) -> str:
    if literal[-1] not in "\"'`":
        return ""
    raw, text = literal[0] == "r", literal.removeprefix("r")
    width = 3 if len(text) >= 6 and text[:3] in ('"""', "'''") else 1
    return _plain(text[width:-width]) if raw else unescaped(text[width:-width])
