"""What verify, backup, restore and prune tell a person."""

from typing import TYPE_CHECKING

from rich.console import Console
from rich.filesize import decimal

from ..text import printable
from .parts import cell, counted, table

if TYPE_CHECKING:
    from ...store.upkeep.backup import Backup
    from ...store.upkeep.prune import Pruned
    from ...store.upkeep.restore import Restored
    from ...store.upkeep.verify import Verification


def _say(console: Console, text: str, style: str = "") -> None:
    console.print(cell(text, style, limit=2000), soft_wrap=True)


def digest_lines(answer: "Verification") -> str:
    sound = (run for run in answer.runs if not run.problems)
    return "".join(f"{run.digest}  {printable(run.run)}\n" for run in sound)


def show_problems(console: Console, answer: "Verification") -> None:
    for run in answer.runs:
        for problem in run.problems:
            _say(console, f"FAILED {run.run}: {problem.detail}", "red")
        for warning in run.warnings:
            _say(console, f"warning: {run.run}: {warning}", "yellow")


def show_verification(console: Console, answer: "Verification") -> None:
    for line in digest_lines(answer).splitlines():
        _say(console, line)
    show_problems(console, answer)
    total = counted(len(answer.runs), "run")
    if answer.passed:
        _say(console, f"Verified {total}.", "green")
        return
    _say(
        console, f"{sum(bool(run.problems) for run in answer.runs)} of {total} failed.", "bold red"
    )
    _say(console, "`spoor restore` mends files from a backup; `spoor rebuild RUN` remakes a graph.")


def show_backup(console: Console, answer: "Backup") -> None:
    for reason in answer.left_out:
        _say(console, f"Left out: {reason}", "red")
    saved = f"{counted(len(answer.runs), 'run')} and {counted(len(answer.settings), 'setting')}"
    _say(console, f"Saved {saved} in {answer.path} ({decimal(answer.size)}).")


def show_restored(console: Console, answer: "Restored") -> None:
    for name in answer.conflicts:
        _say(console, f"Kept this store's {name}, which differs from the backup's.", "red")
    for warning in answer.warnings:
        _say(console, f"warning: {warning}", "yellow")
    runs, settings = counted(len(answer.runs), "run"), counted(len(answer.settings), "setting")
    _say(console, f"Restored {runs} and {settings}.")


def show_pruned(console: Console, answer: "Pruned") -> None:
    if answer.runs:
        listing = table("run", "task", "started", "verdict")
        for run in answer.runs:
            started = run.started and f"{run.started:%Y-%m-%d %H:%M}"
            listing.add_row(*map(cell, (run.run, run.task, started, run.verdict)))
        console.print(listing)
    if answer.spared:
        _say(console, f"Spared {counted(len(answer.spared), 'tagged or live run')}.")
    total = counted(len(answer.runs), "run")
    if not answer.runs:
        _say(console, "Nothing to remove.")
    elif answer.removed:
        _say(console, f"Removed {total}.")
    else:
        _say(console, f"Would remove {total}, with the evidence. Add --yes to do so.")
