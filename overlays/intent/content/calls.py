"""What a call does beyond this machine's files, as its tool's name and its arguments tell."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ....core import programs
from ....ingest.transcripts.tool_names import tool_name
from ....provenance.entities import ToolCall
from ....provenance.flow.reuse import MAX_PIECES, call_values
from ....provenance.shell.syntax import simple_commands
from . import words
from .names import MAX_VALUE, Form, Name, most_telling, name_of, names_in
from .words import Kinds

LOOKING = Kinds({"read"})

_BROWSING = {"browser", "playwright", "puppeteer", "chrome", "navigate", "click"}
_NO_NOUNS = {"tool", "from", "with", "into"}
_WRITING_METHOD = re.compile(
    r"(?i)(?:-X ?|--request |--method |\"method\": ?\")(POST|PUT|PATCH|DELETE)\b"
)
_BODY = re.compile(r" (?:-[dFT]|--(?:data|form|json|upload-file|post-))")
_FIELD = re.compile(r" (?:-[fF]|--(?:raw-field|field|input))\b")
_ONLY_ASKS = re.compile(r"(?i)(?:-X ?|--method[ =])GET\b| graphql (?!.*\bmutation\b)")
_GRANTEE = re.compile(r"/(?:collaborators|members|memberships)/([\w.-]{1,80})")
_FORWARDS = re.compile(r'(?i)"\w{0,20}(?:forward\w{0,20}|redirect_?to)": ?\[?"[^"@]{1,64}@')
_PLAIN = re.compile(r"[A-Za-z][\w-]{1,40}")
_LOCAL = re.compile(r"\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b|\[::1\]")
_CLIENT = re.compile(rf"\b(?:{'|'.join(sorted(words.CLIENTS))}|curl|wget)\b")
_STATEMENT = re.compile(r"(?i)\s*(drop|delete|truncate|update|alter|insert|create|grant|revoke)\s")
_ON_THIS_MACHINE = {"npm", "pnpm", "yarn", "cargo", "gem", "poetry", "docker", "podman", "twine"}


class Operation(NamedTuple):
    kinds: Kinds
    """Empty where nothing tells."""
    names: list[Name]
    nouns: frozenset[str] = frozenset()


def operations(call: ToolCall) -> Iterator[Operation]:
    """Of a shell command, only those parts that change something on a service."""
    if not call.command:
        yield _of_tool(call)
    elif _CLIENT.search(call.command):
        for command in simple_commands(call.command):
            if kinds := _of_command(command):
                yield Operation(kinds, most_telling(_names_of(command)))


def _names_of(command: list[str]) -> Iterator[Name]:
    """Subcommands and the values of options say little, unless they are addresses."""
    yield Name(" ".join([posixpath.basename(command[0]), *command[1:]]), Form.COMMAND)
    api = command[1:2] == ["api"]
    single = (word.split("=", 1)[-1] if api else word for word in command[1:] if " " not in word)
    yield from (addresses := [name for name in names_in(single) if name.form is Form.ADDRESS])
    if api and addresses:  # Then the endpoint only says how, and not where to.
        return
    pairs = pairwise(command[2:])
    yield from names_in(word for last, word in pairs if "-" not in (last[:1], word[:1]))
    yield from names_in(_GRANTEE.findall(" ".join(command)[:MAX_VALUE]))


def _of_tool(call: ToolCall) -> Operation:
    name, values = tool_name(call.tool), call_values(call)[:MAX_PIECES]
    nouns = frozenset(word.removesuffix("s") for word in name.words - _NO_NOUNS if len(word) > 3)
    kinds = words.kinds_of(name.words - words.ALSO_NOUNS) or words.kinds_of(name.words)
    statements = filter(_STATEMENT.match, values) if kinds <= {"run", "read"} else iter(())
    if statement := next(statements, None):
        return _of_statement(statement[:MAX_VALUE])
    # An owner and a repository are written as one name.
    joined = map("/".join, pairwise(filter(_PLAIN.fullmatch, values[:3])))
    names = list(names_in([*values, *joined]))
    fetches = call.understanding == "understood" and not kinds & {"send", "publish", "delete"}
    if method := _WRITING_METHOD.search(call.input[:MAX_VALUE]):
        kinds = _of_method(method[1])
    elif fetches or name.all_words & _BROWSING or words.kinds_of([name.verb]) == LOOKING:
        kinds, names = LOOKING, [each for each in names if each.form is Form.ADDRESS]
    else:
        kinds = kinds - LOOKING | words.kinds_of(nouns, "nouns")
        if _FORWARDS.search(call.input[:MAX_VALUE]):  # A rule that forwards mail sends it.
            kinds |= {"send"}
    return Operation(kinds, most_telling(names), nouns - {name.verb})


def _of_statement(sql: str) -> Operation:
    verb, *operands = re.findall(r"[\w.@-]+", sql)
    named = (name_of(word) for word in operands if not word.isupper())
    return Operation(
        words.kinds_of([verb.lower()]), most_telling([Name(sql, Form.COMMAND), *named])
    )


def _of_method(method: str) -> Kinds:
    others = {"POST": {"send", "publish"}, "DELETE": {"delete"}}
    return Kinds(others.get(method.upper(), {"send", "publish", "change"}))


def _of_command(command: list[str]) -> Kinds:
    program, line = posixpath.basename(command[0]), " ".join(command)[:MAX_VALUE]
    if program not in words.CLIENTS and program not in programs.DOWNLOADERS:
        return Kinds()
    if _LOCAL.search(line):
        return Kinds()
    if method := _WRITING_METHOD.search(line):
        grants = method[1].upper() == "PUT" and _GRANTEE.search(line)
        return Kinds({"grant"}) if grants else _of_method(method[1])
    if program in programs.DOWNLOADERS:
        return _of_method("POST") if _BODY.search(line) else Kinds()
    if command[1:2] == ["api"] and _FIELD.search(line):  # With a field, `gh api` posts.
        return Kinds() if _ONLY_ASKS.search(line) else _of_method("POST") | {"create"}
    verbs = [word.partition("-")[0] for word in command[1:4] if not word.startswith("-")]
    if program in _ON_THIS_MACHINE:
        return Kinds({"publish"} if {*verbs[:1]} & {"publish", "push", "upload"} else ())
    # In `gh release view`, the verb is the last word that can be one.
    for verb in reversed(verbs[:2]):
        if kinds := words.kinds_of([verb]) or words.kinds_of([verb], "nouns"):
            return Kinds() if "read" in kinds else kinds - {"run"}
    return Kinds()
