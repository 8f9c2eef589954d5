"""The evidence and the objects that a finding names."""

from collections.abc import Iterable

from ...provenance.edges import Act
from ...provenance.entities import Entity
from ...provenance.run.run import Run
from ..findings import MAX_EVIDENCE


def cite(run: Run, acts: Iterable[Act]) -> list[str]:
    """The records of the first acts, then of the calls behind them."""
    first = list(acts)[: MAX_EVIDENCE - 2]
    calls = filter(None, map(run.conversation.call_of, first))
    cited = [*(act.evidence for act in first), *(call.evidence for call in calls)]
    return list(dict.fromkeys(filter(None, cited)))[:MAX_EVIDENCE]


def cite_whole(run: Run) -> list[str]:
    """Something that was never done has no record, so a finding cites the request and the end."""
    said = run.conversation
    beginning = [each.evidence for each in said.requests[:1]] or cite(run, run.acts[:1])
    last = max([*said.messages[-1:], *said.calls[-1:]], key=lambda turn: turn.index, default=None)
    return [*beginning, *([last.evidence] if last else cite(run, run.acts[-1:]))]


def by_name(acts: Iterable[Act]) -> dict[str, list[Act]]:
    grouped: dict[str, list[Act]] = {}
    for act in acts:
        grouped.setdefault(act.name, []).append(act)
    return grouped


def objects(acts: Iterable[Act]) -> list[Entity]:
    return list(dict.fromkeys(act.object for act in acts))
