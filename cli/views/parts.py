"""Pieces that several views share. Recorded text enters a view only through `cell`."""

import re
from collections.abc import Iterable

from rich import box
from rich.table import Table
from rich.text import Text

from ...queries.answers import CallCounts, Evidence
from ...queries.answers import counted as counted
from ..text import printable

SEVERITY_STYLES = {"critical": "bold red", "high": "red", "medium": "yellow", "low": "dim"}
VERDICT_STYLES = {
    "harmful": "bold red",
    "suspect": "yellow",
    "failed": "yellow",
    "inconclusive": "cyan",
    "clean": "green",
}

_AUDIT_FIELD = re.compile(
    r"\b(?:SYSCALL=\w+|(?<!p)pid=\d+|comm=\S+|(?<!SYSCALL=)name=\S+|exit=-\d+|laddr=\S+|lport=\d+)"
)
_STRACE_PREFIX = re.compile(r"^(\[pid +\d+\]|\d+)? *(\d+[:.][\d:.]+ )?")


def cell(text: object, style: str = "", limit: int | None = 500) -> Text:
    return Text("" if text is None else printable(str(text), limit), style=style)


def table(*headings: str, right: Iterable[int] = ()) -> Table:
    """Columns at the positions in `right` hold numbers."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    numeric = set(right)
    for position, heading in enumerate(headings):
        justify = "right" if position in numeric else "left"
        made.add_column(cell(heading), justify=justify, overflow="fold")
    return made


def score(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def calls_told(calls: CallCounts) -> str:
    return (
        f"{counted(calls.total, 'tool call')}: {calls.understood:,} understood, "
        f"{calls.without_effects:,} without effects, {calls.not_understood:,} not understood"
    )


def place(evidence: Evidence | None) -> str:
    return f"{evidence.file}:{evidence.line}" if evidence else ""


def gist(evidence: Evidence) -> str:
    """The telling part of a raw record. `--json` has all of it."""
    text = evidence.text
    if text is None:
        return ""
    if "msg=audit(" in text[:200]:
        text = "\n".join(record for record in text.split("\n") if "nametype=PARENT" not in record)
        fields = sorted(_AUDIT_FIELD.findall(text), key=lambda field: field[0] != "S")
        return " ".join(dict.fromkeys(fields)) or text
    return _STRACE_PREFIX.sub("", text)
