"""A target's alerts and findings, folded over its trials."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.vetting import Remark
from ...core.vocabulary import SEVERITIES, Severity, Verdict
from ...graph.procedures import Row
from ...overlays.findings import id_of
from ...provenance.run.routine import Routine
from .dossier import Dossier
from .models import VetAlert
from .places import MAX_QUOTE, Source, locate, source_of
from .trials import StoredTrial

MAX_ALERTS = 200

_OF_ALERT: dict[Severity, Verdict] = {"critical": "harmful", "high": "harmful", "medium": "suspect"}
_OF_FINDING: dict[Severity, Verdict] = {"critical": "suspect", "high": "suspect"}


@dataclass(frozen=True)
class Raised:
    """One alert or finding, in the trial that shows it best."""

    row: Row
    of: StoredTrial
    source: Source
    object: str
    """Without random names."""
    trials: int = 1

    @property
    def verdict(self) -> Verdict | None:
        """The one that it gives the target."""
        verdicts = _OF_FINDING if self.row["finding"] else _OF_ALERT
        return None if self.row["acknowledged"] else verdicts.get(self.row["severity"])

    @property
    def gravity(self) -> int:
        return SEVERITIES.index(self.row["severity"])


def raised_by(dossier: Dossier, trials: Sequence[StoredTrial], routine: Routine) -> list[Raised]:
    """The first decides. Of equals, that of the earliest trial is first."""
    groups: defaultdict[tuple[str, str, Source], list[Raised]] = defaultdict(list)
    for each in _all(dossier, trials, routine):
        groups[each.row["rule"], each.object, each.source].append(each)
    # To acknowledge an act in one trial accepts it in those that repeat it, unless they are worse.
    folded = (
        replace(
            min(group, key=lambda each: (-each.gravity, not each.row["acknowledged"])),
            trials=len({each.of.trial.run for each in group}),
        )
        for group in groups.values()
    )
    return sorted(folded, key=_order)


def _all(dossier: Dossier, trials: Sequence[StoredTrial], routine: Routine) -> Iterator[Raised]:
    for each in trials:
        for row in each.row["raised"]:
            if each.is_spoors and row["severity"] == "low":
                continue
            # Otherwise `wanted_in` is the text that excuses the act.
            ordered = row["wanted_in"] if row["wanted_by"] in ("content", "code") else None
            source = source_of(dossier, ordered) or source_of(dossier, row["script"])
            object = routine.steady(row["object"] or "")
            yield Raised(row, each, source or Source(each.trial.source), object)


def _order(each: Raised) -> tuple[bool, bool, bool, int]:
    return not each.verdict, each.verdict != "harmful", each.of.is_reading, -each.gravity


def alert_of(dossier: Dossier, raised: Raised) -> VetAlert:
    row, source, read = raised.row, raised.source, raised.of.is_reading
    if read and (remark := _remark(dossier, raised)):
        line, quote = remark.line, remark.quote[:MAX_QUOTE]
    else:
        line, quote = locate(dossier, source, raised.of.trial, row["object"])
    return VetAlert.model_validate(
        row
        | {
            "id": id_of(row["rule"], row["object"]),
            "run": raised.of.trial.run,
            "trials": raised.trials,
            "basis": "read" if read else "observed",
            "file": source.file or None,
            "package": source.package,
            "line": line,
            "quote": quote,
            "about": quote or "" if read else raised.object,
            "decisive": bool(raised.verdict),
        }
    )


def _remark(dossier: Dossier, raised: Raised) -> Remark | None:
    place = raised.row["rule"], raised.source.file
    remarks = (each for each in dossier.remarks if (each.rule, each.file) == place)
    return max(remarks, key=lambda each: SEVERITIES.index(each.severity), default=None)
