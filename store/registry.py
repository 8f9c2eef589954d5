"""The overlays that are computed on every run, in order."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from ..graph.procedures import Row
from ..overlays import stars
from ..overlays.conformance.analyzer import conformance
from ..overlays.findings import Found, write_findings
from ..overlays.noise import Filter, Noise, load_filter
from ..overlays.safety.engine import raise_alerts
from ..overlays.safety.rules import Rule, load_rules
from ..overlays.scope import RunScope
from ..overlays.signals import signals
from .extensions import Extension, load_extensions


class Settings:
    """What tunes the overlays, read once for each store."""

    @cached_property
    def filter(self) -> Filter:
        return load_filter()

    @cached_property
    def rules(self) -> list[Rule]:
        return load_rules()

    @cached_property
    def analyzers(self) -> "list[Analyzer]":
        """Ours, then the user's, which can so build on alerts and findings."""
        extensions = load_extensions(reserved=[analyzer.name for analyzer in ANALYZERS])
        return [*ANALYZERS, *map(_extension, extensions)]

    @cached_property
    def digest(self) -> str:
        """Changes with what the filter and the rules say, not with how their files are laid out."""
        said = "\n".join(setting.model_dump_json() for setting in (self.filter, *self.rules))
        return hashlib.sha256(said.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Analyzer:
    name: str
    version: int | str
    compute: Callable[[RunScope, Settings], None]
    """Replaces what it wrote before, so that it can be run again."""


def _star(scope: RunScope, settings: Settings) -> None:
    stars.write_star(scope, stars.count_leaves(scope.tool_acts, Noise(settings.filter, scope)))


def _finder(
    name: str, version: int | str, find: Callable[[RunScope, Settings], Iterable[Found]]
) -> Analyzer:
    def compute(scope: RunScope, settings: Settings) -> None:
        found = list(find(scope, settings))
        if found or not scope.is_new:
            write_findings(scope, name, found)

    return Analyzer(name, version, compute)


def _extension(extension: Extension) -> Analyzer:
    return _finder(extension.name, extension.version, lambda scope, _: extension.findings(scope))


ANALYZERS = (
    Analyzer("star", 1, _star),
    Analyzer("alerts", 1, lambda scope, settings: raise_alerts(scope, settings.rules)),
    _finder("signals", 1, lambda scope, _: signals(scope)),
    _finder("conformance", 1, lambda scope, settings: conformance(scope, settings.filter)),
)


def overlay_versions(settings: Settings) -> list[str]:
    """A run that was stored under other versions is computed anew when it is loaded again."""
    versions = [f"{analyzer.name}/{analyzer.version}" for analyzer in settings.analyzers]
    return [*versions, f"settings/{settings.digest}"]


def compute_overlays(scope: RunScope, settings: Settings) -> Row:
    """Returns the run's count of alerts."""
    for analyzer in settings.analyzers:
        analyzer.compute(scope, settings)
    return scope.call("store/conclude", overlays=overlay_versions(settings))[0]
