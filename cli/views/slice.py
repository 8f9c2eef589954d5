"""A slice as a tree from its start, in which each node stands once."""

from collections import defaultdict, deque

from rich.console import Console
from rich.text import Text

from ...queries.answers import Edge, Node, Slice
from .parts import cell, counted

MAX_LINES = 80
MAX_INDENT = 20


def show(console: Console, answer: Slice, everything: bool = False) -> None:
    nodes = {node.id: node for node in answer.nodes}
    children = _spanning_tree(answer, everything)
    way = "from" if answer.forward else "into"
    console.print(cell(f"What can have flowed {way} {answer.name}", "bold"))
    pending: list[tuple[str, Edge | None, int]] = [(id, None, 0) for id in reversed(answer.starts)]
    shown = 0
    while pending and (everything or shown < MAX_LINES):
        id, edge, depth = pending.pop()
        console.print(_line(nodes[id], edge, depth, answer), no_wrap=True, overflow="ellipsis")
        pending += [(child, edge, depth + 1) for child, edge in reversed(children[id])]
        shown += 1
    folded = f"; {len(nodes) - shown} are folded away (see --all)" if shown < len(nodes) else ""
    console.print(f"{counted(len(nodes), 'node')} in the slice{folded}", style="dim")


def _spanning_tree(answer: Slice, everything: bool) -> defaultdict[str, list[tuple[str, Edge]]]:
    """Breadth first, and by descriptors that were merely held only where nothing else leads."""
    hidden = set[str]() if everything else {node.id for node in answer.nodes if node.routine}
    onward: defaultdict[str, list[tuple[str, Edge]]] = defaultdict(list)
    for edge in answer.edges:
        near, far = (edge.from_, edge.to) if answer.forward else (edge.to, edge.from_)
        onward[near].append((far, edge))
    children: defaultdict[str, list[tuple[str, Edge]]] = defaultdict(list)
    seen = dict.fromkeys(answer.starts)
    for held in (False, True):
        queue = deque(seen)
        while queue:
            near = queue.popleft()
            for far, edge in onward[near]:
                if (
                    far not in seen
                    and (held or not edge.held)
                    and (onward[far] or far not in hidden)
                ):
                    seen[far] = None
                    children[near].append((far, edge))
                    queue.append(far)
    return children


def _line(node: Node, edge: Edge | None, depth: int, answer: Slice) -> Text:
    indent = Text("│ " * min(max(depth - 1, 0), MAX_INDENT), style="dim")
    arrow = f"{'→' if answer.forward else '←'} {edge.kind} " if edge else ""
    notes = [edge.grade] if edge and edge.grade != "observed" else []
    notes += [f"in {node.run}"] if node.run != answer.run else []
    name = cell(node.label, "bold" if node.kind in ("file", "connection") else "", 120)
    return Text.assemble(
        indent, (arrow, "cyan"), name, cell("".join(f" ({n})" for n in notes), "dim")
    )
