"""What tunes the overlays."""

import hashlib
from functools import cached_property
from typing import TYPE_CHECKING

from ..provenance.run.routine import Filter, load_filter
from .safety.model import Rule

if TYPE_CHECKING:
    from .safety.rules import Packs


class Settings:
    """The built-in filter and rules with the user's own, each read once, when it is needed."""

    @cached_property
    def filter(self) -> Filter:
        return load_filter()

    @cached_property
    def _packs(self) -> "Packs":
        from .safety.rules import load_packs

        return load_packs()

    @cached_property
    def rules(self) -> list[Rule]:
        return self._packs.rules

    def reports(self, kind: str) -> bool:
        """No pack has switched this kind of finding off."""
        return kind not in self._packs.muted

    @cached_property
    def digest(self) -> str:
        """Changes with what the filter and the rules say, not with how their files are laid out."""
        settings = (setting.model_dump_json() for setting in (self.filter, *self.rules))
        said = "\n".join([*settings, *sorted(self._packs.muted)])
        return hashlib.sha256(said.encode()).hexdigest()[:12]
