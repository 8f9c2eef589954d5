"""The sightings of one name."""

from datetime import datetime

from rich.console import Console

from ...queries.history.seen import Seen
from .parts import cell, counted, table

AT_EACH_END = 15


def show(console: Console, seen: Seen, everything: bool = False) -> None:
    if not (seen.first and seen.last):
        console.print(cell(f"No run has a host, file, command or hash called {seen.name}."))
        return
    console.print(cell(f"{seen.name} was seen in {counted(len(seen.runs), 'run')}.", "bold"))
    console.print(cell(f"first  {when(seen.first.first)}  {seen.first.run}"))
    console.print(cell(f"last   {when(seen.last.last)}  {seen.last.run}"))
    console.print()
    listing = table("run", "first (UTC)", "kind", "name", "how", "times", "evidence", right=[5])
    hidden = range(0) if everything else range(AT_EACH_END, len(seen.sightings) - AT_EACH_END)
    for position, each in enumerate(seen.sightings):
        if position not in hidden:
            facts = each.run, when(each.first), each.kind, each.name, ", ".join(each.how)
            listing.add_row(*map(cell, (*facts, each.count, each.evidence)))
        elif position == hidden.start:
            listing.add_row("…", cell(f"{len(hidden):,} more with --all", "dim"))
    console.print(listing)


def when(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}" if time else "undated"
