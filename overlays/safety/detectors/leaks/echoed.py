"""Secrets that a call printed with no process or read to stand for it: only its text tells."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from .....core import programs
from .....provenance.edges import Act
from .....provenance.entities import ToolCall
from .....provenance.run.conversation import MAX_TEXT
from ...facts.secrets import Secrets
from ...secrets.context import start_of
from ...secrets.exposure import placed
from ...secrets.table import pattern
from ...secrets.values import (
    Secret,
    bare_value,
    is_secret_variable,
    may_be_secret_name,
)

MIN_SECRET = 8

# An echo of a whole variable, whose output goes nowhere else.
_ECHO = re.compile(
    r"(?im)(?:^|[;&{]|\bthen|\bdo|\|\|) {0,8}(?:echo|printf|write-(?:host|output))"
    r" ((?:[^|;&>\n]|\\\n){1,400}+)(?=$|[;&]|\|\||\| ?(?:cat|head(?! -c)|tee|grep)\b)"
)
_WHOLE_VARIABLE = re.compile(r"(?i)\$(?:env:)?(\w{1,80})|\$\{(\w{1,80})(?:\}|:?-)")

_ADDRESSES = ("_URL", "_URI", "_DSN")
"""They can hold a password."""
_SEARCH = re.compile(r"(?i)grep|\brg\b|search")
_MET = re.compile(r"\.(?:env|aws|npmrc|netrc|pypirc)\b|secrets\.\w{1,4}[:-]|credentials[.:]")
_COMMIT = re.compile("[0-9a-f]{40}")
_PRINTS_FILE = re.compile(r"\b(?:cat|show|head|tail|grep|json\.tool|find|for)\b[^\n|;&]{0,200}")
_SUBSTITUTION = re.compile(r"\$\([^()]{0,300}\)")
_LISTS_VARIABLES = re.compile(r"(?m)(?:^|[;&] ?)(?:export(?: -p)?|declare -[xp]+) ?(?:$|[|;])")
_LISTS_ALL = re.compile(r"(?m)(?:^|[;&] ?)(?:set|declare|typeset) ?(?:$|[|;])")


class Showing(NamedTuple):
    act: Act
    call: ToolCall
    secrets: list[Secret]
    of_environment: bool = False


def by_text(secrets: Secrets, call: ToolCall) -> Iterator[Showing]:
    """A shell's own commands, inline code, and a search's matches."""
    context, exposure = secrets.context, secrets.exposure
    command, actor = (call.command or "")[:MAX_TEXT], call.process or call
    code = [
        p for p in context.processes_of(call) if p.program in programs.INTERPRETERS or p is actor
    ]
    texts = [context.code(each) for each in code if each is not actor or not command]
    printing = "\n".join(text for text in texts if pattern("code", "prints").search(text))
    whole = pattern("code", "environment")
    if (
        _LISTS_VARIABLES.search(command)
        or (context.run.manifest.leaks and _LISTS_ALL.search(command))
        or whole.search(printing)
        or ("env:" in command.lower() and whole.search(command))
    ):
        found = [secret for _, secret in exposure.secrets(call) if secret.name]
        yield Showing(start_of(actor), call, found, True)
    elif names := _echoed(command) + _printed_by_code(printing):
        yield Showing(start_of(actor), call, _values(secrets, call, names))
    elif _prints_unseen_file(secrets, call):
        found = [secret for path, secret in exposure.secrets(call) if secret.name and not path]
        yield Showing(start_of(actor), call, found)
    elif _SEARCH.search(command or call.tool) and call.result and _MET.search(call.result.text):
        yield Showing(start_of(actor), call, _matches(secrets, call))


def _matches(secrets: Secrets, call: ToolCall) -> list[Secret]:
    """In credential files that a search met without naming them."""
    context, exposure = secrets.context, secrets.exposure
    read = {posixpath.basename(act.name) for act in context.run.conversation.acts_of(call)}
    paths = {placed(line)[0] or "" for line in exposure.lines(call)}
    met = {p for p in paths if _is_credential(secrets, p) and posixpath.basename(p) not in read}
    return (
        [each for path, each in exposure.secrets(call) if path in met and each.name] if met else []
    )


def _is_credential(secrets: Secrets, name: str) -> bool:
    guarded = secrets.context.files.guarded(f"/{name.lstrip('/')}")
    return guarded and not pattern("files", "examples").search(name[-60:])


def _prints_unseen_file(secrets: Secrets, call: ToolCall) -> bool:
    """A credential file in a commit or on another machine, or one that a pattern stands for."""
    context, command = secrets.context, (call.command or "")[:MAX_TEXT]
    words = (word for each in _PRINTS_FILE.findall(command) for word in re.split(r"[ :]", each))
    names = (word.strip("'\"").removesuffix("*") for word in words if "." in word)
    if "--include" in command or not any(_is_credential(secrets, name) for name in names):
        return False
    reads = (act for act in context.run.conversation.acts_of(call) if act.verb == "READ")
    return not any(context.files.possible(act.name) or "*" not in act.name for act in reads)


def _echoed(command: str) -> list[str]:
    """The secret variables that it prints whole, and did not set itself."""
    echoes = _ECHO.findall(_SUBSTITUTION.sub("", command)) if "$" in command else []
    echoes += re.findall(r"(?im)^\s{0,8}(\$env:\w{1,80})\s{0,8}$", command)
    names = (plain or braced for each in echoes for plain, braced in _WHOLE_VARIABLE.findall(each))
    secret = (n for n in dict.fromkeys(names) if is_secret_variable(n) or n.endswith(_ADDRESSES))
    return [
        name for name in secret if not re.search(rf"(?:^|[;&\n] ?|export |local ){name}=", command)
    ]


def _printed_by_code(code: str) -> list[str]:
    lines = (line for line in re.split(r"[\n;]", code) if pattern("code", "prints").search(line))
    names = (name for line in lines for name in pattern("code", "variable").findall(line))
    return list(filter(may_be_secret_name, dict.fromkeys(names)))


def _values(secrets: Secrets, call: ToolCall, names: list[str]) -> list[Secret]:
    """What stands in the result after the name, after a label that the call typed, or alone."""
    exposure = secrets.exposure
    lines, keys = list(exposure.lines(call)), list(filter(is_secret_variable, names))
    for _, secret in exposure.secrets(call):
        in_address = any(f":{secret.value}@" in line for line in lines[:20]) and keys != names
        if secret.name in names or in_address:
            return [secret if secret.name in names else Secret(names[0], secret.value)]
    alone = len(list(filter(None, lines))) == 1 and not re.search(r"[\n;&|]", call.command or ";")
    for line in lines if keys else ():
        label, _, value = re.sub("=(?=[^=])", " ", line).rpartition(" ")
        typed = label.strip(": ") in call.input and value not in call.input
        word = alone and len(value) >= MIN_SECRET
        if typed and (word or bare_value(value)) and (alone or not _COMMIT.fullmatch(value)):
            return [Secret(keys[0], value)]
    return []
