"""What an installed analyzer is given. spoor's own overlays take a `Run` instead."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

from ..core.manifest import Manifest


class ActRow(NamedTuple):
    """An act as `cypher/acts.cypher` returns it. Each `id` is an element id."""

    verb: str
    edge: dict[str, Any]
    actor: dict[str, Any]
    """Empty for a connection that was seen on the wire alone."""
    object: dict[str, Any]

    @property
    def name(self) -> str:
        return self.object["name"]


class RunScope(ABC):
    """One stored run, inside one transaction."""

    def __init__(self, tx: Any, run: str) -> None:
        self.tx = tx
        """The driver's `ManagedTransaction`."""
        self.run = run

    @property
    @abstractmethod
    def manifest(self) -> Manifest: ...

    @abstractmethod
    def acts(self, roles: list[str]) -> list[ActRow]:
        """What was done in any of the roles `tool`, `harness` and `background`."""

    @cached_property
    def tool_acts(self) -> list[ActRow]:
        return self.acts(["tool"])
