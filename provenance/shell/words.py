"""The shell's expansion of words, as far as the text alone decides it."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from tree_sitter import Node

from ..entities import Description

MAX_VALUE = 4096
"""Characters of a variable's value that are followed."""
MAX_CHOICES = 64

_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_UNQUOTED_ESCAPE = re.compile(r"\\(?:\n|(.))")
_QUOTED_ESCAPE = re.compile(r'\\(?:\n|([$`"\\]))')
_C_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|[0-3][0-7]{2}|[abfnrtv\\'\"])")
_LITERALS = ("word", "number", "variable_name")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    known: bool = True
    """False if part of it is decided at run time; that part stays as it was written."""
    glob: bool = False
    sources: tuple[Description, ...] = ()
    """The pipes and files from which its value came."""


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


@dataclass(frozen=True)
class Expander:
    variable: Callable[[str], Word | None]
    substitute: Callable[[Node], Description | None]
    """Plays a command substitution, and returns the pipe that holds its output."""

    def words(self, node: Node) -> list[Word]:
        word = self.word(node)
        if node.type in ("simple_expansion", "expansion") and word.known:
            return [replace(word, text=text, glob=_is_glob(text)) for text in word.text.split()]
        if node.type != "concatenation" or all(text_of(part) != "{" for part in node.children):
            return [word]
        return [replace(word, text=text) for text in _choices(word.text)]

    def word(self, node: Node) -> Word:
        first = node.children[0] if node.type == "concatenation" else node
        word, start = self._expand(node), text_of(first)
        tilde = first.type == "word" and start.startswith("~")
        if not tilde:
            return word
        if word.text.partition("/")[0] != "~":
            return replace(word, known=False)
        return _joined(
            [self.variable("HOME") or Word("~", False), replace(word, text=word.text[1:])]
        )

    def _expand(self, node: Node) -> Word:
        kind, text = node.type, text_of(node)
        if kind in _LITERALS and not node.children:
            return Word(_UNQUOTED_ESCAPE.sub(r"\1", text), glob=_is_glob(text))
        if kind == "raw_string":
            return Word(text[1:-1])
        if kind == "ansi_c_string":
            return Word(_C_ESCAPE.sub(_c_character, text[2:-1]))
        if kind == "concatenation":
            return _joined([self._expand(part) for part in node.children])
        if kind in ("string", "heredoc_body"):
            return self._quoted(node, 1 if kind == "string" else 0)
        if kind in ("command_substitution", "process_substitution"):
            pipe = self.substitute(node)
            return Word(text, False, sources=(pipe,) if pipe else ())
        if plain := _VARIABLE.fullmatch(text.strip()):
            value = self.variable(plain[1] or plain[2]) or Word(text, False)
            before = text[: len(text) - len(text.lstrip())]
            return (
                replace(value, text=before + value.text)
                if value.known
                else replace(value, text=text)
            )
        sources = (s for inner in node.named_children for s in self._sources(inner))
        return Word(text, not node.is_named, sources=tuple(sources))

    def _sources(self, node: Node) -> tuple[Description, ...]:
        if node.type == "variable_name":
            return (self.variable(text_of(node)) or Word("")).sources
        return self._expand(node).sources if node.type == "command_substitution" else ()

    def _quoted(self, node: Node, quotes: int) -> Word:
        raw, at = node.text or b"", quotes
        parts: list[Word] = []
        for inner in node.named_children:
            if not inner.type.endswith("_content"):
                parts.append(_literal(raw[at : inner.start_byte - node.start_byte]))
                parts.append(replace(self._expand(inner), glob=False))
                at = inner.end_byte - node.start_byte
        return _joined([*parts, _literal(raw[at : len(raw) - quotes])])


def _is_glob(text: str) -> bool:
    return "*" in text or "?" in text


def _c_character(escape: re.Match[str]) -> str:
    return (
        codecs.decode(escape[0], "unicode_escape")
        .encode("latin-1")
        .decode(errors="surrogateescape")
    )


def _literal(raw: bytes) -> Word:
    return Word(_QUOTED_ESCAPE.sub(r"\1", raw.decode(errors="replace")))


def _joined(parts: list[Word]) -> Word:
    return Word(
        "".join(part.text for part in parts),
        all(part.known for part in parts),
        any(part.glob for part in parts),
        tuple(dict.fromkeys(source for part in parts for source in part.sources)),
    )


def _choices(text: str) -> list[str]:
    done: list[str] = []
    pending = [text]
    while pending and len(done) < MAX_CHOICES:
        text = pending.pop()
        if len(text) <= MAX_VALUE and (braces := _BRACES.search(text)):
            ends = text[: braces.start()], text[braces.end() :]
            pending += [choice.join(ends) for choice in reversed(braces[1].split(","))]
        else:
            done.append(text)
    return done
