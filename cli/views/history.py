"""A task's runs in order, and its shifts."""

import re
from itertools import groupby

from rich.console import Console
from rich.text import Text

from ...queries.comparison.selection import SHORT_DIGEST
from ...queries.history.series import History, HistoryEntry, SetupChange, Shift
from .comparison import distinctions_table
from .parts import VERDICT_STYLES, cell, counted, score, table
from .seen import when

RECENT = 20
NEW_SHOWN = 3
DIFFERENCES_SHOWN = 8


def show(console: Console, history: History, everything: bool = False) -> None:
    shifts = counted(len(history.shifts), "shift") if history.shifts else "no shift"
    heading = f"{history.task}: {counted(history.total, 'run')}, {shifts} in behaviour"
    part = f" among the last {len(history.runs):,}" * (len(history.runs) < history.total)
    console.print(cell(heading + part, "bold"))
    console.print()
    _runs(console, history, everything)
    for shift in history.shifts:
        console.print()
        _shift(console, shift, everything, _is_vetted(history))


def _is_vetted(history: History) -> bool:
    return all(entry.trial for entry in history.runs)


def _runs(console: Console, history: History, everything: bool) -> None:
    shifted = {shift.run for shift in history.shifts}
    kept = shifted | {entry.run for entry in history.runs[0 if everything else -RECENT :]}
    vetted = _is_vetted(history)
    third = "trial" if vetted else "outcome"
    listing = table("run", "started (UTC)", third, "verdict", "similarity", "new", right=[4])
    for shown, entries in groupby(
        history.runs, lambda e: e.run in kept or bool(e.changes or e.notes)
    ):
        if not shown:
            listing.add_row("…", cell(f"{len(list(entries)):,} more with --all", "dim"))
            continue
        for entry in entries:
            listing.add_row(
                cell(entry.run, "bold" * (entry.run in shifted)),
                when(entry.started),
                cell(entry.trial, limit=60) if vetted else cell(entry.outcome),
                cell(entry.verdict, VERDICT_STYLES[entry.verdict]),
                score(entry.similarity),
                _remarks(entry, entry.run in shifted, everything),
            )
    console.print(listing)


def _remarks(entry: HistoryEntry, shifted: bool, everything: bool) -> Text:
    new = entry.first_seen[: None if everything else NEW_SHOWN]
    lines = [cell("behaviour shifts here", "bold red")] * shifted
    lines += [cell(_change(change), "yellow") for change in entry.changes]
    lines += [cell(f"+ {resource.name}", limit=100) for resource in new]
    if more := len(entry.first_seen) - len(new):
        lines.append(cell(f"+ {more} more", "dim"))
    lines += [cell(f"tags: {', '.join(entry.tags)}", "cyan")] * bool(entry.tags)
    lines += [cell(f"note: {note.text}", "cyan") for note in entry.notes]
    return Text("\n").join(lines)


def _shift(console: Console, shift: Shift, everything: bool, vetted: bool) -> None:
    console.print(cell(f"Behaviour shifted at {shift.run}.", "bold"))
    within, across = score(shift.within), score(shift.across)
    if not vetted:
        console.print(f"Similarity is {within} on each side of it, and {across} across.")
    changed = "; ".join(map(_change, shift.changes))
    same = "The model, harness, kind and skills stayed the same."
    console.print(cell(f"What changed there: {changed}" if changed else same))
    shown = shift.differences[: None if everything else DIFFERENCES_SHOWN]
    sides = ("before", len(shift.before)), ("after", len(shift.after))
    console.print(distinctions_table(shown, *sides))


def _change(change: SetupChange) -> str:
    before, after = (
        value[:SHORT_DIGEST] if re.fullmatch("[0-9a-f]{64}", value) else value
        for value in (change.before or "none", change.after or "none")
    )
    return f"{change.what} {before} -> {after}"
