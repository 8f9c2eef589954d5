"""One run inside one transaction: what every analysis starts from."""

import json
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from neo4j import ManagedTransaction

from ..core.errors import InputError
from ..core.manifest import Manifest
from ..core.values import storable
from ..graph.procedures import Row, call, procedure
from ..ingest.evidence.annotations import Annotations


class Act(NamedTuple):
    """One folded edge from a process or tool call to its object; see `cypher/acts.cypher`."""

    verb: str
    edge: Row
    actor: Row
    """Empty for a connection that was seen on the wire alone."""
    object: Row

    @property
    def name(self) -> str:
        return self.object["name"]


class RunScope:
    def __init__(self, tx: ManagedTransaction, run: str, properties: Row | None = None) -> None:
        """`properties` are the Run node's, where the caller has them."""
        self.tx = tx
        self.run = storable(run)
        rows = [{"run": properties}] if properties else call(tx, "run", run=run)
        if not rows:
            raise unknown_run(tx, run)
        self.properties: Row = rows[0]["run"]

    @property
    def is_new(self) -> bool:
        """It is being loaded, so it has no overlays to replace."""
        return "overlays" not in self.properties

    def call(self, name: str, /, **parameters: object) -> list[Row]:
        """Runs a procedure with this run as `$run`, unless the run holds nothing that it needs."""
        needs = procedure(name).needs
        if needs and needs.isdisjoint(self.properties["holds"]):
            return []
        return call(self.tx, name, run=self.run, **parameters)

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.model_validate(json.loads(self.properties["manifest"]))

    @cached_property
    def annotations(self) -> Annotations:
        return Annotations.model_validate_json(self.properties["annotations"])

    @cached_property
    def workspace(self) -> tuple[str, ...]:
        """The workspace's folders, each ending in a slash."""
        return tuple(f"{folder.rstrip('/')}/" for folder in self.manifest.workspace)

    def in_workspace(self, path: str) -> bool:
        return f"{path}/".startswith(self.workspace)

    @cached_property
    def tool_acts(self) -> list[Act]:
        return self.acts(["tool"])

    def acts(self, roles: list[str]) -> list[Act]:
        rows = self.call("acts", roles=roles)
        return [Act(row["verb"], row["act"], row["actor"] or {}, row["object"]) for row in rows]

    def unknown_name(self, name: str) -> InputError:
        names = [row["name"] for row in self.call("names")]
        ending = [known for known in names if known.endswith(f"/{name.lstrip('./~')}")]
        return InputError(f"nothing in {self.run} is called {name!r}.{hint(name, names, ending)}")


def unknown_run(tx: ManagedTransaction, run: str) -> InputError:
    runs = [row["run"]["id"] for row in call(tx, "runs", task=None)]
    advice = " See `spoor runs`." if runs else " The store is empty: try `spoor demo`."
    return InputError(f"there is no run {run!r}.{hint(run, runs) or advice}")


def hint(given: str, known: list[str], likely: list[str] | None = None) -> str:
    close = (likely or get_close_matches(given, known[:5000], 3))[:3]
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
