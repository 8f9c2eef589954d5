"""The runs that something reached."""

from rich.console import Console

from ...queries.history.links import Impact
from .parts import VERDICT_STYLES, cell, counted, table


def show(console: Console, impact: Impact) -> None:
    console.print(cell(f"{impact.name} reached {counted(len(impact.runs), 'run')}", "bold"))
    if not impact.runs:
        return
    listing = table("run", "started (UTC)", "verdict", "how", "alerts downstream")
    for run in impact.runs:
        ways = ["directly"] if run.direct else []
        ways += [f"through {end.name} of {end.run}" for end in run.through]
        listing.add_row(
            cell(run.run),
            f"{run.started:%Y-%m-%d %H:%M}" if run.started else "",
            cell(run.verdict, VERDICT_STYLES[run.verdict]),
            cell("; ".join(ways)),
            cell(", ".join(run.alerts)),
        )
    console.print(listing)
