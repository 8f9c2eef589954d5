"""Cuts shell text into statements, and finds the simple commands in one."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from .knowledge import WORDS

MAX_LINES = 300
"""Of a statement, without its here-documents."""
MAX_PARSED = 20_000
"""Characters. A longer statement counts as faulty, and is run all the same."""
MAX_UNCLOSED = 5

_BASH = Language(tree_sitter_bash.language())
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]{0,4}['"\\]?([A-Za-z_]\w{0,60})""")
_GOES_ON = ("\\", "|", "&&")
_CLOSES = re.compile(r"""['")}`]|\b(?:fi|done|esac)\b""")
_OPENS = re.compile(r"""['"({`]|\b(?:if|for|while|until|case)\b""")
_ASSIGNMENTS = ("variable_assignment", "variable_assignments", "declaration_command")


class Word(NamedTuple):
    text: str
    """Without quotes."""
    start: int
    end: int


@dataclass(frozen=True)
class Statement:
    commands: list[list[Word]]
    """Each without the words, such as `nohup`, that only say how it is run."""
    read: list[Word]
    written: list[Word]
    assigned: list[str]
    sets_up: bool
    """All that it does is for the statements after it."""
    faulty: bool

    @cached_property
    def programs(self) -> list[str]:
        return [words[0].text for words in self.commands]


def _parse(text: str) -> Node:
    # With one byte for each character, offsets are those of the text.
    return (
        Parser(_BASH)
        .parse(re.sub(r"[^\x00-\x7f]", "x", text[:MAX_PARSED]).encode() + b"\n")
        .root_node
    )


def heredoc_end(lines: Sequence[str], at: int) -> int:
    """The last line of the here-document that this line opens, or else `at`."""
    if opened := _HEREDOC.search(lines[at]):
        with suppress(ValueError):
            return lines.index(opened[1], at + 1, at + 10 * MAX_LINES)
        later = range(at + 1, min(len(lines), at + MAX_LINES))
        return next((n for n in later if lines[n].strip() == opened[1]), at)
    return at


def split(text: str) -> Iterator[tuple[int, str]]:
    """Each statement with its first line, from 0. A line that opens and never closes is one."""
    lines, at, unclosed = text.split("\n"), 0, 0
    while at < len(lines):
        if not lines[at].strip() or lines[at].lstrip().startswith("#"):
            at += 1
            continue
        end = _line_end(lines, at)
        first = "\n".join(lines[at : end + 1])
        if unclosed < MAX_UNCLOSED and _OPENS.search(first) and _is_open(first):
            later = range(end + 1, min(len(lines), at + MAX_LINES))
            closing = (_line_end(lines, n) for n in later if _CLOSES.search(lines[n]))
            closed = next((n for n in closing if not _is_open("\n".join(lines[at : n + 1]))), None)
            # The grammar refuses some sound shell, whose indentation then tells the end.
            if closed is None and re.match(r"\s*(?:if|for|while|until|case) |.*\{$", lines[at]):
                margin = lines[at].removesuffix(lines[at].lstrip())
                ends = tuple(margin + word for word in ("fi", "done", "esac", "}"))
                closed = next((n for n in later if lines[n].startswith(ends)), None)
            end, unclosed = closed or end, unclosed + (closed is None)
        yield at, "\n".join(lines[at : end + 1]).strip()
        at = end + 1


def _line_end(lines: Sequence[str], at: int) -> int:
    while (end := heredoc_end(lines, at)) == at and at + 1 < len(lines):
        if not lines[at].rstrip().endswith(_GOES_ON) or lines[at].startswith("|"):
            break
        at += 1
    return end


def _is_open(text: str) -> bool:
    return _parse(text).has_error


def statement(text: str) -> Statement:
    root = _parse(text)
    commands, read, written, assigned = list[list[Word]](), list[Word](), list[Word](), list[str]()

    def word(node: Node) -> Word:
        return Word(re.sub("['\"]", "", text[node.start_byte : node.end_byte]), *node.byte_range)

    pending = [root]
    while pending:
        node = pending.pop()
        pending += reversed(node.named_children)
        if node.type == "command" and (name := node.child_by_field_name("name")):
            words = [word(part) for part in (name, *node.children_by_field_name("argument"))]
            commands += [_unwrapped(words)] if words[0].text else []
        elif node.type == "file_redirect" and (to := node.child_by_field_name("destination")):
            if to.type != "number" and word(to).text != "/dev/null":
                (written if ">" in text[node.start_byte : to.start_byte] else read).append(word(to))
        elif node.type in ("variable_assignment", "for_statement"):
            names = (*node.children_by_field_name("name"), *node.children_by_field_name("variable"))
            assigned += [word(name).text for name in names]
    sets_up = all(
        part.type in (*_ASSIGNMENTS, "function_definition", "comment")
        or (part.type == "command" and word(part.children[0]).text in WORDS["settings"])
        for part in root.named_children
    )
    return Statement(
        commands, read, written, assigned, sets_up, root.has_error or len(text) > MAX_PARSED
    )


def _unwrapped(words: list[Word]) -> list[Word]:
    if words[0].text not in WORDS["wrappers"] or [w.text for w in words[1:2]] == ["-v"]:
        return words
    for at, word in enumerate(words):
        name = posixpath.basename(word.text)
        if name not in WORDS["wrappers"] and not re.match(r"-|\d|\w+=|\{\}", word.text):
            return words[at:]
    return words
