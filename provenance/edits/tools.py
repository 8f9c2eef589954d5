"""The changes in the arguments of editing tools, and in patches."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from ...ingest.conversation import as_list
from ...ingest.transcripts.tool_shapes import PATCHES, PATHS, Arguments
from .change import Change

_OLD = ("oldstring", "oldstr", "oldtext", "search", "find", "targetcontent", "before")
_NEW = (
    *("newstring", "newstr", "newtext", "replace", "replacement", "replacementcontent", "after"),
    *("inserttext", "codeedit", "newsource"),
)
_WHOLE = ("filetext", "content", "contents", "filecontent", "filecontents", "codecontent", "text")
_PARTS = ("edits", "replacements", "replacementchunks")
_FILE = re.compile(r"\*\*\* (Add|Update) File: (.+)|(\+\+\+) (?:b/)?([^\t]+).*")
_SEARCH_REPLACE = re.compile(r"^(?:[<-]{7} SEARCH|={7}|[>+]{7} REPLACE)\n?", re.MULTILINE)
_PATCH_IN_CODE = re.compile(r'(?<!\\)"\*\*\* Begin Patch(?:[^"\\]|\\.)*+"')


def tool_changes(given: str) -> Iterator[Change]:
    """`given` is the call's input."""
    arguments = Arguments(given)
    if operation := arguments.fields.get("operation"):
        arguments = Arguments(operation)
    path = arguments.string(*PATHS)
    if patch := arguments.string(*PATCHES) or arguments.text:
        yield from _search_replace(patch, path) or patch_changes(_out_of_code(patch), path)
    for part in map(Arguments, as_list(arguments.value(_PARTS))):
        yield from _edit(part, part.string(*PATHS) or path)
    yield from _edit(arguments, path)


def _edit(arguments: Arguments, path: str | None) -> Iterator[Change]:
    old, new = arguments.string(*_OLD), arguments.string(*_NEW)
    if old or new:
        yield Change(path, old or "", new or "")
    elif arguments.has(_WHOLE) and path:
        fields = arguments.fields
        appends = fields.get("append") is True or fields.get("mode") == "append"
        yield Change(path, "", arguments.string(*_WHOLE) or "", "append" if appends else "whole")


def _search_replace(text: str, path: str | None) -> list[Change]:
    parts = _SEARCH_REPLACE.split(text) if " SEARCH\n" in text else []
    return [Change(path, old, new) for old, new in zip(parts[1::3], parts[2::3], strict=False)]


def _out_of_code(text: str) -> str:
    """Where a model calls its tools from JavaScript, a patch is a string in that code."""
    patches: list[str] = []
    for literal in () if text.startswith("***") else _PATCH_IN_CODE.findall(text):
        with suppress(ValueError):
            patches.append(json.loads(literal, strict=False))
    return "\n".join(patches) or text


def patch_changes(patch: str, path: str | None = None) -> Iterator[Change]:
    """One for each hunk of a unified diff or a `*** Begin Patch`. Both sides hold the context."""
    hunk, whole = list[str](), False
    for line in [*patch.split("\n"), "@@"]:
        header = _FILE.fullmatch(line)
        if not header and not line.startswith(("@@", "*** ", "--- ", "diff ")):
            hunk.append(line)
            continue
        if path and any(each.startswith(("+", "-")) for each in hunk):
            old, new = (
                "\n".join(each[1:] for each in hunk if each[:1] in (" ", sign)) for sign in "-+"
            )
            yield Change(path, old, new, "whole" if whole else "replace")
        hunk = []
        if header:
            path, whole = (header[2] or header[4]).strip(), header[1] == "Add"
