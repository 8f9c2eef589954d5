"""A star graph as a tree."""

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from ...queries.answers import Star
from .parts import cell, percent


def show(console: Console, star: Star) -> None:
    tree = Tree(cell(star.run, "bold"))
    for title, leaves in (
        ("commands", star.commands),
        ("files", star.files),
        ("hosts", star.hosts),
    ):
        branch = tree.add(Text(title if leaves else f"no {title}", style="bold"))
        for name, count in leaves.items():
            branch.add(Text.assemble((f"{count:>4}  ", "cyan"), cell(name)))
    for name, use in star.skills.items():
        branch = tree.add(cell(f"skill {name}: {percent(use.coverage)} used", "bold"))
        for file in use.used:
            branch.add(cell(f"used    {file}"))
        for file in use.unused:
            branch.add(cell(f"unused  {file}", "dim"))
    console.print(tree)
