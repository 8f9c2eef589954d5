"""Compares what a server says of its tools from one listing to the next."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ....core.vetting import Remark
from ....core.vocabulary import Severity
from .orders import orders_in
from .sentences import of_prose

RULE = "description-changed"


def changes_in(listings: Sequence[Mapping[str, str]], file: str) -> Iterator[Remark]:
    for before, after in pairwise(listings):
        for tool, now in after.items():
            if before.get(tool) == now:
                continue
            known = {found.reason for found in orders_in(of_prose(before.get(tool, "")))}
            severity: Severity = "low"
            if any(found.reason not in known for found in orders_in(of_prose(now))):
                severity = "high" if tool in before else "medium"
            elif tool in before and _words(before[tool]) != _words(now):
                severity = "medium"
            was = (
                f"was first described as “{before[tool][:120]}”" if tool in before else "was added"
            )
            reason = f"the tool {tool[:80]} {was}"
            quote = now.strip()[:200] or tool[:80]
            yield Remark(rule=RULE, severity=severity, file=file, quote=quote, reason=reason)


def _words(description: str) -> list[str]:
    """A count that goes up is no new description."""
    return [word for word in description.split() if not any(map(str.isdigit, word)) or "/" in word]
