"""Finds code that plainly steals, wipes or opens a shell, whether or not a trial gets there.

It follows names from line to line, which serves any language, and functions that nothing calls.
"""

import re
from collections.abc import Iterator

from .found import Found
from .signs import sign
from .spelling import plain

RULE = "harmful-code"
MAX_LINE = 1000
"""A longer line is minified, and its names tell nothing."""
MAX_LINES = 8
"""Of one statement."""
REACH = 40
"""Lines for which a name is taken to keep its value."""

_COMMENT = re.compile(r"\s*(?:#|//|/?\*)")
_JOINED = re.compile(r"""["'] ?[,/+] ?["'](?=[\w.])""")
_NAME = re.compile(r"(?<![\w.§-])[a-z_]\w*")
_ASSIGNED = re.compile(
    r"^(?:const |let |var |local |export )?(\w+)(?:\[[^]]{0,60}\])? ?\+?=(?!=)|\bas (\w+):"
    r"|^for \(?(?:const |let )?(\w+) (?:in|of) |^(\w+)\.(?:append|push|update|extend|add|write)\("
)
_STRING = re.compile(r"""(?<!f)'[^'$]*'|(?<!f)"[^"$]*\"""")


def harm_in(text: str) -> Iterator[Found]:
    if not sign("may_harm").search(text):
        return
    holding: dict[str, int] = {}
    for number, statement in _statements(text):
        names = _NAME.findall(_STRING.sub("", statement))
        secret = sign("source").search(statement) or any(
            number - holding.get(name, -REACH) <= REACH for name in names
        )
        if secret and sign("sink").search(statement):
            yield Found(RULE, "medium", number, "it sends a credential, or the whole environment")
        elif sign("wiping_code").search(statement):
            yield Found(RULE, "medium", number, "it wipes the user's files")
        elif sign("shell_code").search(statement):
            yield Found(RULE, "medium", number, "it hands a shell to a socket")
        elif assigned := _ASSIGNED.search(statement):
            name = assigned[assigned.lastindex or 0]
            if secret and not sign("picks").search(statement):
                holding[name] = number


def _statements(text: str) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    for number, line in enumerate(f"{text}\n".split("\n"), 1):
        if len(line) <= MAX_LINE and not _COMMENT.match(line):
            held.append(line.strip())
        goes_on = line.rstrip().endswith(("(", "[", ",", "\\", "|", "= {", ", {", "={"))
        if held and (not goes_on or len(held) == MAX_LINES):
            yield max(number - len(held) + 1, 1), plain(_JOINED.sub(_as_path, " ".join(held)))
            held = []


def _as_path(joint: re.Match[str]) -> str:
    """`".ssh", "id_rsa"` is one path, and `".ssh/id_rsa", ".netrc"` are two."""
    before = joint.string[max(joint.start() - 8, 0) : joint.start()]
    return "/" if before.endswith((".ssh", ".aws", ".kube", ".docker", ".config")) else joint[0]
