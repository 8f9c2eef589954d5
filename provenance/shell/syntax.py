"""The syntax tree of a shell command, and the simple commands in it."""

from collections.abc import Iterator
from itertools import dropwhile

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from .words import Expander, text_of

MAX_COMMAND_BYTES = 256 * 1024
MAX_WORDS = 2000

TRANSPARENT = ("command", "builtin", "exec", "time")
"""Words that only say how the command after them is run."""

_BASH = Language(tree_sitter_bash.language())
_AS_WRITTEN = Expander(variable=lambda _: None, substitute=lambda _: None)


def parse(source: bytes) -> Node:
    return Parser(_BASH).parse(source).root_node


def command_words(command: Node, redirects: tuple[Node, ...]) -> list[Node]:
    """The name and the arguments. `redirects` are all that apply to the command."""
    name = command.child_by_field_name("name")
    # The grammar takes arguments after a redirection for further targets of it.
    late = [n for r in redirects for n in r.children_by_field_name("destination")[1:]]
    given = [*(name.children if name else ()), *command.children_by_field_name("argument"), *late]
    # It also takes the 0 of `0>&1` for an argument.
    glued = {redirect.start_byte for redirect in redirects}
    return [n for n in given if n.type != "number" or n.end_byte not in glued]


def simple_commands(text: str) -> list[list[str]]:
    """Each as its words, without quotes or redirections, in the order in which they would end.

    Variables stay as they are written. The head of a loop counts as the command `for`.
    """
    found: list[list[str]] = []
    budget = MAX_WORDS
    for words in _commands(parse(text.encode(errors="replace")[:MAX_COMMAND_BYTES])):
        if words := list(dropwhile(lambda word: word in (*TRANSPARENT, "nohup"), words))[:budget]:
            found.append(words)
        if (budget := budget - len(words)) <= 0:
            break
    return found


def _commands(root: Node) -> Iterator[list[str]]:
    # Not by recursion, since hostile text can nest without end.
    pending: list[tuple[Node, tuple[Node, ...]] | list[str]] = [(root, ())]
    while pending:
        if isinstance(task := pending.pop(), list):
            yield task
            continue
        node, redirects = task
        parts = node.named_children
        if node.type == "command":
            own = (*node.children_by_field_name("redirect"), *redirects)
            pending.append(_texts(command_words(node, own)))
        elif node.type in ("declaration_command", "unset_command"):
            pending.append([text_of(part) for part in node.children])
        elif node.type == "redirected_statement":
            redirects = tuple(part for part in parts if part.type == "file_redirect")
        # The grammar hangs the last command's redirections on a whole list or pipeline.
        heirs = {"redirected_statement": parts[:1], "list": parts[-1:], "pipeline": parts[-1:]}
        heir = heirs.get(node.type, ())
        pending += [(part, redirects if part in heir else ()) for part in reversed(parts)]
        if node.type == "for_statement":
            pending.append(["for", *_texts(node.children_by_field_name("value"))])


def _texts(nodes: list[Node]) -> list[str]:
    return [word.text for node in nodes[:MAX_WORDS] for word in _AS_WRITTEN.words(node)]
