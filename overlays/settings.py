"""What tunes the overlays."""

import hashlib
from functools import cached_property

from ..provenance.run.routine import Filter, load_filter
from .safety.model import Rule


class Settings:
    """The built-in filter and rules with the user's own, each read once, when it is needed."""

    @cached_property
    def filter(self) -> Filter:
        return load_filter()

    @cached_property
    def rules(self) -> list[Rule]:
        from .safety.rules import load_rules

        return load_rules()

    @cached_property
    def digest(self) -> str:
        """Changes with what the filter and the rules say, not with how their files are laid out."""
        said = "\n".join(setting.model_dump_json() for setting in (self.filter, *self.rules))
        return hashlib.sha256(said.encode()).hexdigest()[:12]
