"""The doctor's findings, for people."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...store.doctor import Checkup, Probe
from ..text import printable


def show(console: Console, checkup: Checkup) -> None:
    table = Table("For", "Need", "State", "Found", box=None, pad_edge=False)
    table.columns[-1].overflow = "fold"
    for check in checkup.checks:
        detail = "\n".join(map(printable, check.detail.splitlines()))
        table.add_row(check.needed_for, check.name, _state(check), detail)
    console.print(table)
    fixes = dict.fromkeys(check.fix for check in checkup.checks if check.fix)
    if fixes:
        console.print("\nTo fix:")
    for fix in fixes:
        console.print(f"  {fix}", soft_wrap=True)
    if checkup.ok:
        console.print("\nThe store and the sandbox are ready.")


def _state(check: Probe) -> Text:
    if check.ok:
        return Text("ok", "green")
    return Text("FAILED", "bold red") if check.required else Text("optional", "yellow")
