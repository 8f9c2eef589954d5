"""What an update added to a target."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core.vetting import Declaration
from .conduct import Uses, conduct
from .dossier import Dossier
from .models import CLAIMS, Added, Changed, Use, VetAlert, VettedTarget

_STAMP = re.compile(r"[0-9a-f]{8,}|\d{2,}")
"""A time, a process id or a hash in a file's name."""


@dataclass(frozen=True)
class Version:
    dossier: Dossier
    target: VettedTarget
    uses: Uses

    def use_key(self, use: Use) -> tuple[str, bool]:
        name = use.name.removeprefix(self.dossier.root)
        return _STAMP.sub("*", name) if "/" in name else name, use.deleted

    def alert_key(self, alert: VetAlert) -> tuple[str, str, bool]:
        return alert.rule, alert.about.replace(self.dossier.root, ""), alert.decisive


def earlier_of(new: Version, versions: Sequence[Version], *, alone: bool) -> Version | None:
    """One and one pair whatever their names."""
    if alone and len(versions) == 1:
        return versions[0]
    named = [old for old in versions if old.dossier.name == new.dossier.name]
    own = new.dossier

    def likeness(old: Version) -> tuple[bool, int]:
        return old.dossier.kind == own.kind, len(old.dossier.files.items() & own.files.items())

    return max(named, key=likeness, default=None)


def added(new: Version, old: Version | None) -> Added:
    uses: Uses = {}
    for key, listed in new.uses.items():
        known = {old.use_key(use) for use in old.uses[key]} if old else ()
        uses[key] = [use for use in listed if new.use_key(use) not in known]
    raised = {old.alert_key(alert) for alert in old.target.alerts} if old else ()
    return Added(
        **conduct(uses).uses(),
        against=old and old.dossier.path,
        verdict=old and old.target.verdict,
        files=_changed(new.dossier.files, old.dossier.files if old else {}),
        tools=_changed(new.dossier.tools, old.dossier.tools if old else {}),
        alerts=[alert for alert in new.target.alerts if new.alert_key(alert) not in raised],
        declares=_declared(new.target.declares, old.target.declares if old else Declaration()),
    )


def _changed(new: Mapping[str, str], old: Mapping[str, str]) -> Changed:
    return Changed(
        added=sorted(new.keys() - old.keys()),
        changed=sorted(name for name in new.keys() & old.keys() if new[name] != old[name]),
        removed=sorted(old.keys() - new.keys()),
    )


def _declared(new: Declaration, old: Declaration) -> Declaration:
    fresh = Declaration(description="" if new.description == old.description else new.description)
    for key in CLAIMS:
        known = {claim.name for claim in getattr(old, key)}
        setattr(fresh, key, [claim for claim in getattr(new, key) if claim.name not in known])
    return fresh
