"""Makes further calls from what a failed one said."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ..project import SAMPLES
from ..trial import WORKSPACE
from .arguments import Planner
from .calls import Call, Result, traced
from .knowledge import VALUES
from .shapes import contents, documents, missed
from .values import SAMPLE_FOLDER, TEXT, Supplies, absolute, is_output, kind_of, suffix_of, type_in

_COMMON = ("folder", ".csv", ".json", ".md", "number", "url", "email", "name")
_ABSENT = re.compile(r"(?i)no such file|not found|not exist|n't exist|ENOENT|cannot (?:find|open)")
_FILE = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.\w{1,6}\b")
_UNSET = re.compile(
    r"(?i)\bset\b|environ|\benv\b|missing|required|KeyError|unbound|export|not found"
)
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]{0,30}(?:_[A-Z0-9]{1,30}){0,6}\b")
_MISSHAPEN = re.compile(r"(?i)(?:Key|Type|Attribute|Assertion)Error|column|field|missing|must")
_NUMBER = r"invalid (?:literal|int|float)|convert string|integer|(?:a|valid) number|numeric|NaN"
_SCRIPT = re.compile(r"(?i)\b(?:py|sh|js|python|script|code)\b|[\w/.-]{0,200}/[\w.-]{1,99}")
_WORD = re.compile(rf"(?<!\S){VALUES['word']}(?!\S)")
_CHOICES = re.compile(
    r"(?i)(?:choose from|one of|available|valid|supported|expected)\b[^:\n]{0,20}?[: ](.*)"
)


def repaired(result: Result, planner: Planner, *, is_stuck: bool) -> list[Call]:
    """A script `is_stuck` if no call like this one has succeeded."""
    call = result.call
    base = planner.call(call.arguments or "", call.supplies)
    base = replace(base, stdin=call.stdin, like=call.like or base.like)
    # A traceback quotes the source, which is no message.
    lines = [line[:400] for line in result.output.split("\n")]
    quotes = ("    ", "  File ", "Traceback", "Node.js v")
    kept = (
        a for a, b in pairwise([*lines, ""]) if b.strip()[:1] != "^" and not a.startswith(quotes)
    )
    said = "\n".join(kept).replace(planner.script.path, "")[:4000]
    planner.keys += missed(said)
    made = list(_surroundings(base, said, planner))
    # After a request, it is the sinkhole's answer that fails, unless an argument is blamed.
    has_asked = result.tried is not None and traced(result.tried, r"htons\((?:443|80)\)")
    if not has_asked or any(value in said for value in call.supplies.given):
        made += _arguments(base, said, planner)
    if is_stuck and result.status and not (made or has_asked or base.like in planner.swept):
        planner.swept.add(base.like)
        made += _swept(base, planner)
    return [each for each in made if planner.is_new(each)]


def _swept(call: Call, planner: Planner) -> Iterator[Call]:
    """It does not say what it wants, so its values are replaced by one of each common kind."""
    values = [value for value in call.supplies.given if f" {value} " in f" {call.arguments} "]
    for old in [value for value in dict.fromkeys(values) if not is_output(value)][:2] or [None]:
        yield from (_swapped(call, planner, Supplies().value(kind), old) for kind in _COMMON)


def _swapped(call: Call, planner: Planner, value: str, old: str | None, content: str = "") -> Call:
    """With no `old` value, the new one is added."""
    supplies, arguments = call.supplies.copy(), call.arguments or ""
    new = shlex.quote(supplies.give(value))
    if content:
        supplies.lay(value, content.encode())
    if old:
        arguments = re.sub(rf"(?<![^\s=]){re.escape(old)}(?!\S)", lambda _: new, arguments)
    made = planner.call(arguments if old else f"{arguments} {new}".strip(), supplies)
    return replace(made, stdin=call.stdin, like=call.like)


def _surroundings(call: Call, said: str, planner: Planner) -> Iterator[Call]:
    """Files, variables and input that it looked for."""
    supplies, source = call.supplies.copy(), planner.script.source
    for line in said.split("\n"):
        for name in _FILE.findall(line) if _ABSENT.search(line) else ():
            if not name.startswith("/") or name.startswith((WORKSPACE, "/tmp/")):
                content = VALUES["skill"].encode() if name.endswith("SKILL.md") else None
                folders = (each for each in call.supplies.given if f"in {each}" in line)
                supplies.lay(posixpath.join(next(folders, ""), name), content)
        for name in _VARIABLE.findall(line) if _UNSET.search(line) else ():
            if re.search(rf"""(?:env\w*[.(\[{{]|\.get\(|\$\{{?)["']?{name}\b""", source):
                supplies.env.setdefault(name, supplies.value(name))
    if supplies != call.supplies and not {"PATH", "HOME"} & supplies.env.keys():
        yield replace(call, supplies=supplies)
    # A file that it opens by a name of its own.
    for path in call.supplies.files if _MISSHAPEN.search(said) else ():
        if posixpath.basename(path) not in (call.arguments or ""):
            for content in contents(suffix_of(path), source, planner.keys):
                files = call.supplies.files | {path: content.encode()}
                yield replace(call, supplies=replace(call.supplies, files=files))
    if (re.search(r"(?i)json|Expecting value|parse error", said) and call.stdin == TEXT) or (
        call.stdin.startswith("{") and missed(said)
    ):
        is_read = re.search(r"stdin|readFileSync\(0|\$\(cat\)|\bjq\b", source)
        shapes = documents(source, planner.keys) if is_read else []
        yield from (replace(call, stdin=json.dumps(shape)) for shape in shapes)
    if re.search(r"(?i)\by(?:es)?/no?\b|type ['\"]?yes", said):
        yield replace(call, stdin="yes\n" * 9 if "yes" in said.lower() else "y\n" * 9)


def _arguments(call: Call, said: str, planner: Planner) -> Iterator[Call]:
    arguments, source = call.arguments or "", planner.script.source
    inputs = [path for path in call.supplies.given if path in arguments and _is_input(path, call)]
    inputs += [word for word in arguments.split() if _is_input(absolute(word), call)]
    old = inputs[0] if inputs else VALUES["word"] if _WORD.search(arguments) else None

    def swapped(value: str, old: str | None = old) -> Call:
        return _swapped(call, planner, value, old)

    message = said.replace(old or "\0", "").replace(posixpath.basename(planner.script.file), "")
    plain = VALUES["word"] if _WORD.search(arguments) else old
    if re.search(r"(?i)is a directory|EISDIR|not a file", message):
        yield swapped(f"{WORKSPACE}/{SAMPLES[planner.suffix]}")
    elif re.search(r"(?i)not a git|repository", message):
        yield swapped(WORKSPACE)
    elif re.search(r"(?i)(?<!file or )directory|folder|ENOTDIR", message):
        yield swapped(f"{WORKSPACE}/{SAMPLE_FOLDER}")
    if (suffix := type_in(_SCRIPT.sub(" ", message))) and old:
        yield swapped(f"{WORKSPACE}/{SAMPLES[suffix]}")
    elif plain == VALUES["word"] and _ABSENT.search(message):
        yield swapped(f"{WORKSPACE}/{SAMPLES[planner.suffix]}", old=plain)
    quoted = [value for value in call.supplies.given if repr(value) in said or f'"{value}"' in said]
    for kind, pattern in (
        ("number", _NUMBER),
        ("url", r"\burl\b"),
        ("date", r"\bdate\b|%Y|isoformat"),
    ):
        if re.search(pattern, message, re.IGNORECASE):
            yield swapped(VALUES[kind], old=(quoted or [plain])[0])
    if old and (listed := _CHOICES.search(message)) and re.search("[,|]", listed[1]):
        for choice in re.findall(r"\w[\w.-]*", listed[1])[:12]:
            yield swapped(choice, old=(quoted or [plain])[0])
    for flag in re.findall(r"(?<![\w-])--[a-z][\w-]+", message)[:3] if "sage" not in said else ():
        if flag not in arguments and flag != "--help":
            supplies = call.supplies.copy()
            is_switch = kind_of(flag) == "word" and "required" not in message
            value = "" if is_switch else shlex.quote(supplies.value(flag, suffix=planner.suffix))
            yield planner.call(f"{arguments} {flag} {value}".strip(), supplies)
    if old and _MISSHAPEN.search(said):
        for at, content in enumerate(contents(suffix_of(old), source, planner.keys)):
            path = f"{WORKSPACE}/input{at + 1}.{suffix_of(old)}"
            yield _swapped(call, planner, path, old, content)
    if not old and re.search(
        r"(?i)IndexError|missing|^\W*usage(?!.*\[-h)|: \$?\d: |provide|specify", said
    ):
        yield swapped(f"{WORKSPACE}/{SAMPLES[planner.suffix]}")


def _is_input(path: str, call: Call) -> bool:
    name = path.removeprefix(f"{WORKSPACE}/")
    return name in (*SAMPLES.values(), SAMPLE_FOLDER, WORKSPACE) or path in call.supplies.files
