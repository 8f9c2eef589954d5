"""Alerts, with those of one rule in one tree of folders folded together."""

import posixpath
from collections import defaultdict

from rich.console import Console
from rich.text import Text

from ...queries.answers import Alert, Alerts
from .parts import SEVERITY_STYLES, cell, counted, gist, place

FOLD_FROM = 4
TREE_DEPTH = 3


def show(console: Console, answer: Alerts) -> None:
    console.print(cell(f"{answer.run}: {counted(len(answer.alerts), 'alert')}", "bold"))
    groups: defaultdict[tuple[object, ...], list[Alert]] = defaultdict(list)
    for alert in answer.alerts:
        key = alert.rule, alert.severity, alert.wanted_by, alert.acknowledged
        groups[*key, _tree(alert.object)].append(alert)
    for group in groups.values():
        for alert in group if len(group) < FOLD_FROM else group[:1]:
            _alert(console, alert)
        if len(group) >= FOLD_FROM:
            folder = posixpath.commonpath([alert.object for alert in group])
            rest = f"  and {len(group) - 1:,} more like it in {folder} (see --json)"
            console.print(cell(rest, "dim"))


def _tree(name: str) -> str:
    """The top of a file's tree, such as /home/agent/Documents. A host stands alone."""
    if not name.startswith("/"):
        return name
    parts = name.split("/")
    return "/".join(parts[: min(max(len(parts) - 1, 2), TREE_DEPTH + 1)])


def _alert(console: Console, alert: Alert) -> None:
    severity = Text(f"\n{alert.severity} {alert.class_}  ", style=SEVERITY_STYLES[alert.severity])
    console.print(Text.assemble(severity, cell(alert.object, "bold")))
    console.print(cell(f"  {alert.reason} [{alert.rule}]"))
    room = console.width - 1
    if alert.process.cmdline:
        console.print(cell(f"  by {alert.process.cmdline}", limit=room))
    for evidence in alert.evidence[:1]:
        console.print(cell(f"  {place(evidence)}  {gist(evidence)}", "dim", room))
    if alert.impact:
        console.print(cell(f"  {alert.weighed}"))
    for evidence in alert.wanted_evidence[:1]:
        if evidence not in alert.evidence[:1]:
            console.print(cell(f"  {place(evidence)}  {gist(evidence)}", "dim", room))
    if alert.acknowledged:
        console.print(cell(f"  acknowledged: {alert.acknowledged}", "green", room))
