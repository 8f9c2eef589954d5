"""The one filter that decides what is too routine to show."""

import re
from functools import cached_property
from pathlib import Path

from pydantic import Field

from ..core import globs
from ..core.home import home
from ..core.settings import Setting, read_setting
from .scope import RunScope

FILTER_NAME = "filter.toml"
SCRATCH = ("/tmp/", "/var/tmp/", "/dev/shm/")


class Filter(Setting):
    reads: list[str] = Field(default_factory=list[str])
    always: list[str] = Field(default_factory=list[str])
    random: list[re.Pattern[str]] = Field(default_factory=list[re.Pattern[str]])
    random_in_scratch: list[re.Pattern[str]] = Field(default_factory=list[re.Pattern[str]])


def load_filter() -> Filter:
    built_in = read_setting(Path(__file__).with_name(FILTER_NAME), Filter)
    if not (home() / FILTER_NAME).exists():
        return built_in
    own = read_setting(home() / FILTER_NAME, Filter)
    return built_in.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})


class Noise:
    """The filter, applied to one run."""

    def __init__(self, filter: Filter, scope: RunScope) -> None:
        self._filter, self._scope = filter, scope

    @cached_property
    def _reads(self) -> re.Pattern[str]:
        return globs.paths(self._filter.reads, self._scope.manifest.agent.home)

    @cached_property
    def _always(self) -> re.Pattern[str]:
        return globs.paths(self._filter.always, self._scope.manifest.agent.home)

    def hides(self, path: str, *, changed: bool = False) -> bool:
        if self._always.match(path):
            return True
        return not changed and bool(self._reads.match(path)) and not self._scope.in_workspace(path)

    def steady(self, path: str) -> str:
        """The path with its random parts replaced, so that runs can agree on it."""
        patterns = self._filter.random
        if path.startswith(SCRATCH):
            patterns = [*patterns, *self._filter.random_in_scratch]
        for pattern in patterns:
            path = pattern.sub("*", path)
        return path
