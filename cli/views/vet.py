"""The answer of `spoor vet` for the terminal: a row for each target, then what needs a look."""

from collections.abc import Iterable

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ...queries.vetting import words
from ...queries.vetting.models import Added, Vet, VetAlert, VettedTarget
from .diagnosis import show_paths
from .parts import SEVERITY_STYLES, VERDICT_STYLES, cell, table
from .vet_markdown import markdown as markdown

MAX_ALERTS = 5
MAX_NAMES = 6
MAX_OBSTACLES = 4
MAX_TRIALS = 8


def show(console: Console, answer: Vet) -> None:
    targets = words.worst_first(answer)
    alone = len(targets) == 1
    if not alone:
        console.print(_rows(targets))
    for target in targets:
        if alone or target.flagged or (target.added and words.news(target.added, target)):
            console.print("", end="" if alone else "\n")
            _target(console, target, alone=alone)
        elif target.verdict == "inconclusive":
            console.print()
            _heading(console, target)
            _untried(console, target, own_only=True)
    _section(console, "Not seen", (cell(gap, "dim") for gap in words.gaps_of(answer)[:MAX_NAMES]))
    if not alone or answer.refused:
        console.print(cell(f"\n{words.tally(answer)}"[1:], "bold"), new_line_start=True)


def _rows(targets: list[VettedTarget]) -> Table:
    rows = table("verdict", "target", "kind", "tried", "not tried", "origin", right=(3, 4))
    for target in targets:
        rows.add_row(
            cell(target.verdict, VERDICT_STYLES[target.verdict]),
            cell(target.name, "bold", 60),
            target.kind,
            f"{len(target.tried):,}",
            cell(len(target.untried) or ""),
            cell(target.alerts[0].place if target.flagged else "", limit=100),
        )
    return rows


def _heading(console: Console, target: VettedTarget) -> None:
    verdict = Text(target.verdict.upper(), VERDICT_STYLES[target.verdict])
    reused = ", unchanged since it was tried" if target.reused else ""
    about = cell(f"  {target.kind} at {target.path}{reused}", "dim")
    console.print(Text.assemble(cell(f"{target.name}: ", "bold"), verdict, about))


def _target(console: Console, target: VettedTarget, *, alone: bool) -> None:
    _heading(console, target)
    if target.verdict != "inconclusive":
        console.print(cell(target.summary, limit=1000))
    if target.diagnosis:
        _origin(console, target)
    for basis, title in words.BASES.items():
        _alerts(console, title, target, [a for a in target.alerts if a.basis == basis], alone=alone)
    if target.added:
        _added(console, target, target.added)
    if alone or target.flagged:
        _deeds(console, target)
        if alone:
            _tried(console, target)
        _untried(console, target, own_only=False)
    elif target.verdict == "inconclusive":
        _untried(console, target, own_only=True)
    if target.flagged:
        first = target.alerts[0]
        console.print()
        console.print(cell(f"More: spoor diagnose {first.run}", "dim"), soft_wrap=True)
        accept = f"To accept it: spoor ack {first.run} {first.id} --reason TEXT"
        console.print(cell(accept, "dim"), soft_wrap=True)


def _origin(console: Console, target: VettedTarget) -> None:
    first = target.alerts[0]
    place = f"{target.origin}:{first.line}" if first.line else target.origin
    package = f", which brings in {target.package}" if target.package else ""
    console.print(Text("\nOrigin  ", "bold") + cell(f"{place}{package}"), soft_wrap=True)
    if first.quote:
        console.print(Padding.indent(cell(first.quote, "cyan"), 2))
    if target.diagnosis and first.basis == "observed":
        show_paths(console, target.diagnosis)


def _alerts(
    console: Console, title: str, target: VettedTarget, alerts: list[VetAlert], *, alone: bool
) -> None:
    shown = [each for each in alerts if each.decisive or (alone and not target.flagged)]
    grid = _grid(2)
    for alert in shown[:MAX_ALERTS]:
        said = cell(words.told(alert, target)) + cell(f"  {alert.place}", "dim")
        if alert.basis == "read" and alert.quote and alert is not target.alerts[0]:
            said += Text("\n") + cell(alert.quote, "cyan")
        if alert.acknowledged:
            said += Text("\n") + cell(f"acknowledged: {alert.acknowledged}", "dim")
        grid.add_row(Text(alert.severity, SEVERITY_STYLES[alert.severity]), said)
    if more := len(shown[MAX_ALERTS:]):
        grid.add_row("", Text(f"and {more:,} more: see --json", "dim"))
    _section(console, title, [grid] if shown else [])


def _added(console: Console, target: VettedTarget, added: Added) -> None:
    grid = _grid(2)
    for kind, names in words.news(added, target).items():
        grid.add_row(Text(kind, "cyan"), _listed(names))
    _section(console, words.since(added), [grid if grid.rows else Text("Nothing is new.")])


def _deeds(console: Console, target: VettedTarget) -> None:
    grid = _grid(3)
    for verb, did, declares in words.deeds(target):
        lines = [_listed(names) + Text(f"  {standing}", "dim") for standing, names in did.items()]
        if lines or declares:
            grid.add_row(Text(verb, "cyan"), Text("\n").join(lines) or "-", _listed(declares))
    said = [cell(f'"{target.declares.description}"', limit=300)] * bool(target.declares.description)
    _section(console, "Did, and declares", [*said, *[grid] * bool(grid.rows)])


def _tried(console: Console, target: VettedTarget) -> None:
    grid = _grid(2)
    for each in target.tried[:MAX_TRIALS]:
        what = cell(words.headline(each.what, target), limit=console.width - 30)
        grid.add_row(cell(each.ended, "dim"), what + cell(f"  {each.place}", "dim"))
    if more := len(target.tried[MAX_TRIALS:]):
        grid.add_row("", Text(f"and {more:,} more: see --json", "dim"))
    _section(console, "Tried", [grid] if target.tried else [])


def _untried(console: Console, target: VettedTarget, *, own_only: bool) -> None:
    found = [each for each in words.obstacles(target) if each.own_code or not own_only]
    lines = [
        _listed(each.whats, 2) + cell(f": {each.reason}", "" if each.own_code else "dim")
        for each in found[:MAX_OBSTACLES]
    ]
    if more := sum(len(each.whats) for each in found[MAX_OBSTACLES:]):
        lines.append(Text(f"and {more:,} more: see --json", "dim"))
    _section(console, "" if own_only else "Not tried", lines)
    fixes = dict.fromkeys(each.fix for each in found if each.fix and each.own_code)
    for fix in list(fixes)[:MAX_OBSTACLES]:
        # Unwrapped, so that it can be copied.
        console.print(Text("  To try it: ") + cell(fix, "bold", None), soft_wrap=True)


def _listed(names: list[str], limit: int = MAX_NAMES) -> Text:
    shown, rest = words.first_few(names, limit)
    return Text(", ").join(cell(name, limit=200) for name in shown) + Text(rest, "dim")


def _grid(columns: int) -> Table:
    grid = Table.grid(padding=(0, 2))
    for _ in range(columns):
        grid.add_column(overflow="fold")
    return grid


def _section(console: Console, title: str, parts: Iterable[Text | Table]) -> None:
    for number, part in enumerate(parts):
        if title and not number:
            console.print(Text("\n") + cell(title, "bold"))
        console.print(Padding.indent(part, 2))
