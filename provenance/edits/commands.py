"""The changes that a shell command spells out: redirected text, edits in place, inline code."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from ..declared.usage import Usage, understand
from ..shell.repairs import DOCUMENT
from ..shell.syntax import MAX_COMMAND_BYTES, command_words, parse, statements
from ..shell.words import Expander, Word, text_of, unescaped
from .change import Change
from .scripts import code_changes, sed_changes
from .tools import patch_changes

MAX_NESTING = 3

_AS_WRITTEN = Expander(variable=lambda _: None, substitute=lambda _: None)
_PATCHERS = ("apply_patch", "applypatch", "patch", "git")
_SETTERS = re.compile(r"(?!git )(?:\S+ (?:pkg|config|set-script|set)|go env -w) ")
"""Their arguments hold what they put in a file of settings."""


def shell_changes(text: str, nesting: int = 0) -> Iterator[Change]:
    pending: list[tuple[Node, tuple[Node, ...]]] = [
        (parse(text[:MAX_COMMAND_BYTES], lenient=True), ())
    ]
    printed, appending = None, set[tuple[int, ...]]()
    while pending:
        node, redirects = pending.pop()
        parts = statements(node)
        if node.type == "redirected_statement":
            redirects = (*(part for part in parts if part.type == "file_redirect"), *redirects)
            parts = [part for part in parts if part.type != "file_redirect"] or [node.children[0]]
        if node.type in ("command", "file_redirect"):
            redirects = (*node.children_by_field_name("redirect"), *redirects)
            words = [w for n in command_words(node, redirects) for w in _AS_WRITTEN.words(n)]
            piped = printed if _follows_pipe(node) else None
            fed = next((t.removeprefix(DOCUMENT) for t in _targets(redirects, "<")), piped)
            printed = _printed([word.text for word in words], fed)
            yield from program_changes(words, fed, nesting)
            # The commands of a group share its redirection.
            again = (shared := tuple(each.id for each in redirects)) in appending
            appending.add(shared)
            for operator in (">", ">>") if printed is not None else ():
                how = "whole" if operator == ">" and not again else "append"
                yield from (
                    Change(t, "", printed or "", how) for t in _targets(redirects, operator)
                )
            continue
        # The grammar hangs the last command's redirections on a whole list or pipeline.
        heirs = parts[-1:] if node.type in ("list", "pipeline") else parts
        pending += [(part, redirects if part in heirs else ()) for part in reversed(parts)]


def _follows_pipe(node: Node) -> bool:
    before = node.prev_sibling or (node.parent and node.parent.prev_sibling)
    return bool(before and before.type == "|")


def _targets(redirects: tuple[Node, ...], operator: str) -> Iterator[str]:
    """For `<`, only here-documents."""
    for redirect in redirects:
        targets = redirect.children_by_field_name("destination")
        if targets and text_of(redirect.children[0]) == operator:
            target = _AS_WRITTEN.word(targets[0]).text
            if operator != "<" or target.startswith(DOCUMENT):
                yield target


def _printed(words: list[str], fed: str | None) -> str | None:
    name, *given = words or [":"]
    match posixpath.basename(name):
        case ":" | "true":
            return ""
        case "echo":
            return unescaped(" ".join(w for w in given if not re.fullmatch("-[neE]+", w))) + "\n"
        case "printf" if given:
            template, *values = given[given[0] == "--" :] or [""]
            pieces = re.split("%[sdb]", unescaped(template))
            if len(pieces) == 2:
                return "".join(
                    value.join(pieces) for value in values[: 10**6 // len(template)] or [""]
                )
            filled = zip(pieces, [*values, *[""] * len(pieces)], strict=False)
            return "".join(piece + value for piece, value in filled)
        case "cat" if given:
            return "" if given == ["/dev/null"] else None
        case "cat" | "tee" | "sudo":
            return fed
        case _:
            return None


def program_changes(words: list[Word], fed: str | None, nesting: int = 0) -> Iterator[Change]:
    """What a program changes by itself, given its words and the text on its input."""
    if not words or nesting > MAX_NESTING:
        return
    name, texts = posixpath.basename(words[0].text), [word.text for word in words[1:]]
    usage = understand(name, words[1:])
    if name in _PATCHERS and (patch := fed or (name.startswith("apply") and "".join(texts))):
        yield from patch_changes(patch, texts[-1] if name == "patch" and texts else None)
    elif name == "tee" and fed is not None:
        how = "append" if {"-a", "--append"} & set(texts) else "whole"
        yield from (Change(text, "", fed, how) for text in texts if not text.startswith("-"))
    elif name == "truncate" and {"0", "-s0", "--size=0"} & set(texts):
        yield Change(texts[-1], "", "", "whole")
    elif name in ("jq", "yq") and texts[1:] and "=" in (line := " ".join(texts[:-1])):
        yield Change(texts[-1], "", line)
    elif _SETTERS.match(line := " ".join([name, *texts])):
        yield Change(None, "", line)
    elif usage and usage.program.language:
        yield from _interpreted(usage, fed, nesting)
    elif usage:
        yield from program_changes(usage.words("command", "package"), fed, nesting + 1)


def _interpreted(usage: Usage, fed: str | None, nesting: int) -> Iterator[Change]:
    code = "\n".join(word.text for word in usage.words("code")) or fed or ""
    if usage.program.language == "shell":
        yield from shell_changes(code, nesting + 1)
    elif usage.flags & usage.program.in_place:
        paths = [word.text for word in usage.words("read", "script", "argument")] or [None]
        changes = list(sed_changes(code))
        for path in paths[: 10_000 // (len(changes) + 1)]:
            yield from (change._replace(path=path) for change in changes)
    elif usage.name != "sed":
        yield from code_changes(code)
