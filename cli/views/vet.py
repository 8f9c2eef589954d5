"""The answer of `spoor vet` for the terminal: a row for each target, then what needs a look."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...queries.answers import Diagnosis
from ...queries.vetting import words
from ...queries.vetting.models import Vet, VetAlert, VettedTarget
from .diagnosis import ARROWS
from .parts import SEVERITY_STYLES, VERDICT_STYLES, cell, table
from .vet_markdown import markdown as markdown

MAX_ITEMS = 5
MAX_NAMES = 6
MAX_PLACE = 28
MAX_DETAILED = 5
"""Of more flagged targets than this, each gets only its diagnosis."""

Line = tuple[Text, Text]
"""A label, which may be empty, and what it labels."""

_NO_LABEL = Text()


def show(console: Console, answer: Vet) -> None:
    targets = words.worst_first(answer)
    if len(targets) == 1:
        _heading(console, targets[0])
        _in_full(console, targets[0], alone=True)
    else:
        console.print(_rows(targets))
        detailed = sum(target.flagged for target in targets) <= MAX_DETAILED
        for target in filter(words.needs_a_look, targets):
            console.print()
            _heading(console, target)
            (_in_full if target.flagged and detailed else _in_short)(console, target)
        _gaps(console, words.gaps_of(answer))
    if len(targets) > 1 or answer.refused:
        console.print(Text("\n") + cell(words.tally(answer), "bold"))


def _rows(targets: list[VettedTarget]) -> Table:
    rows = table("verdict", "target", "kind", "trials", "not tried", "origin", right=(3, 4))
    alike = Counter(target.name for target in targets)
    for target in targets:
        name = f"{target.name} ({target.path})" if alike[target.name] > 1 else target.name
        rows.add_row(
            cell(target.verdict, VERDICT_STYLES[target.verdict]),
            cell(name, "bold", 60),
            target.kind,
            f"{len(target.tried):,}",
            cell(len(target.untried) or ""),
            cell(target.alerts[0].place if target.flagged else "", limit=100),
        )
    return rows


def _heading(console: Console, target: VettedTarget) -> None:
    verdict = Text(target.verdict.upper(), VERDICT_STYLES[target.verdict])
    reused = ", unchanged since it was tried" if target.reused else ""
    about = cell(f"  {target.kind} {target.hash[:12]} at {target.path}{reused}", "dim")
    console.print(Text.assemble(cell(f"{target.name}: ", "bold"), verdict, about), soft_wrap=True)


def _in_short(console: Console, target: VettedTarget) -> None:
    if target.flagged:
        _section(console, "", [(_NO_LABEL, cell(words.diagnosed(target), limit=1000))])
        _origin(console, target, "  Origin  ")
    elif target.verdict == "inconclusive":
        _untried(console, "", [each for each in words.obstacles(target) if each.own_code])
    _added(console, target)


def _in_full(console: Console, target: VettedTarget, *, alone: bool = False) -> None:
    _section(console, "", [(_NO_LABEL, cell(words.diagnosed(target), limit=1000))], indent=0)
    if target.diagnosis:
        _origin(console, target, "\nOrigin  ")
        _section(console, "How", _steps(target, target.diagnosis))
    for title, alerts in words.alerts_by_title(target).items():
        _section(console, title, _few(_alerts(target, alerts)))
    _added(console, target)
    _section(console, "Did", _did(target))
    _section(console, "Declares", _labelled(words.declared(target)))
    if alone:
        _section(console, "Tried", _few(_tried(console, target)))
    _untried(console, "Not tried", list(words.obstacles(target)))
    if alone:
        _gaps(console, target.gaps)
    if target.flagged:
        first = target.alerts[0]
        _unwrapped(console, "\n", cell(f"The evidence: spoor diagnose {first.run}", "dim"))
        for each in [alert for alert in target.alerts if alert.decisive][:MAX_ITEMS]:
            accept = f"To accept {each.rule}: spoor ack {each.run} {each.id} --reason TEXT"
            _unwrapped(console, "", cell(accept, "dim"))


def _gaps(console: Console, gaps: list[str]) -> None:
    _section(console, "Not seen", _few((_NO_LABEL, cell(gap, "dim")) for gap in gaps))


def _origin(console: Console, target: VettedTarget, label: str) -> None:
    _unwrapped(console, label, cell(words.origin(target), "bold"))
    if quote := target.alerts[0].quote:
        _section(console, "", [(_NO_LABEL, cell(quote, "cyan"))], indent=len(label.lstrip("\n")))


def _steps(target: VettedTarget, diagnosis: Diagnosis) -> Iterator[Line]:
    """A secret's path says more than the origin's, which joins it."""
    for traced in diagnosis.payloads[:1] or diagnosis.origins[:1]:
        for step in traced.path if traced.path[1:] else ():
            arrow = f"→ {ARROWS.get(step.via, step.via)}" if step.via else ""
            yield Text(arrow, "cyan"), cell(words.headline(step.label, target), limit=100)


def _alerts(target: VettedTarget, alerts: list[VetAlert]) -> Iterator[Line]:
    quoted = {target.alerts[0].quote} if target.flagged else set[str | None]()
    for alert in alerts:
        said = cell(words.brief(alert, target))
        if alert.basis == "read" and alert.quote and alert.quote not in quoted:
            said += Text("\n") + cell(alert.quote, "cyan")
            quoted.add(alert.quote)
        if alert.acknowledged:
            said += Text("\n") + cell(f"acknowledged: {alert.acknowledged}", "dim")
        severity = (f"{alert.severity:<8}  ", SEVERITY_STYLES[alert.severity])
        place = alert.place if len(alert.place) <= MAX_PLACE else f"…{alert.place[1 - MAX_PLACE :]}"
        yield Text.assemble(severity, cell(place, "dim")), said


def _added(console: Console, target: VettedTarget) -> None:
    if added := target.added:
        news = _labelled(words.news(added, target)) or [(_NO_LABEL, Text("Nothing is new."))]
        _section(console, words.since(added), news)


def _did(target: VettedTarget) -> Iterator[Line]:
    for verb, standings in words.did(target).items():
        lines = (_listed(names) + Text(f"  ({said})", "dim") for said, names in standings.items())
        yield Text(verb, "cyan"), Text("\n").join(lines)


def _tried(console: Console, target: VettedTarget) -> Iterator[Line]:
    for each in target.tried:
        what = cell(words.headline(each.what, target), limit=max(console.width - 45, 30))
        yield cell(each.ended, "dim"), what + cell(f"  {each.place}" if each.line else "", "dim")


def _untried(console: Console, title: str, obstacles: list[words.Obstacle]) -> None:
    lines = (
        (_NO_LABEL, _listed(each.whats, 2) + cell(f": {each.reason}", "dim", 300))
        for each in obstacles
    )
    _section(console, title, _few(lines))
    fixes = dict.fromkeys(each.fix for each in obstacles if each.fix and each.own_code)
    for fix in list(fixes)[:MAX_ITEMS]:
        _unwrapped(console, "  To try it: ", cell(fix, "bold", None))


def _labelled(lists: dict[str, list[str]]) -> list[Line]:
    return [(Text(label, "cyan"), _listed(names)) for label, names in lists.items()]


def _listed(names: list[str], limit: int = MAX_NAMES) -> Text:
    shown, rest = words.first_few(names, limit)
    return Text(", ").join(cell(name, limit=200) for name in shown) + Text(rest, "dim")


def _few(lines: Iterable[Line]) -> list[Line]:
    shown, rest = words.first_few(list(lines), MAX_ITEMS)
    return [*shown, (_NO_LABEL, Text(f"{rest.strip()}: see --json", "dim"))] if rest else shown


def _unwrapped(console: Console, label: str, text: Text) -> None:
    """So that it can be copied."""
    console.print(Text.assemble(label, text), soft_wrap=True)


def _section(console: Console, title: str, lines: Iterable[Line], indent: int = 2) -> None:
    lines = list(lines)
    if title and lines:
        console.print(Text("\n") + cell(title, "bold"), soft_wrap=True)
    margin = max((label.cell_len + 2 for label, _ in lines if label), default=0)
    for label, text in lines:
        for number, part in enumerate(text.wrap(console, max(console.width - indent - margin, 20))):
            part.rstrip()
            start = _NO_LABEL if number else label
            console.print(Text.assemble(" " * indent, start, " " * (margin - start.cell_len), part))
