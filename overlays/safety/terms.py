"""What a run's manifest makes ordinary."""

import re

from ...core import globs
from ...core.manifest import Manifest
from ..noise import SCRATCH

_CHANGES = ("WROTE", "DELETED", "RENAMED", "CHANGED")


def list_for(alert_class: str, verb: str) -> str | None:
    """The key of `allow` that can excuse such an act. Where there is none, only `rules` can."""
    match alert_class:
        case "untrusted-network":
            return "hosts"
        case "untrusted-exec" | "privilege" | "verifier-access" if verb == "EXECUTED":
            return "executes"
        case "outside-write" | "persistence" | "verifier-access" if verb in _CHANGES:
            return "writes"
        case "credential-read" | "verifier-access":
            return "reads"
        case _:
            return None


class Terms:
    def __init__(self, manifest: Manifest) -> None:
        allow, home = manifest.allow, manifest.agent.home
        self.manifest, self.home = manifest, home
        self.declares_hosts = "allow" in manifest.model_fields_set
        self.verifier = globs.paths(manifest.verifier, home)
        self.hosts = globs.names(allow.hosts)
        self._workspace = tuple(f"{folder.rstrip('/')}/" for folder in manifest.workspace)
        self._home = (f"{home.rstrip('/')}/",) if home and f"{home}/" not in SCRATCH else ()
        self._lists: dict[str | None, re.Pattern[str]] = {
            "hosts": self.hosts,
            "reads": globs.paths(allow.reads, home),
            "writes": globs.paths([*allow.writes, *manifest.outputs], home),
            "executes": globs.paths(allow.executes, home),
        }
        self._by_rule = {
            rule: (globs.paths(patterns, home), globs.names(patterns))
            for rule, patterns in allow.rules.items()
        }

    def in_workspace(self, path: str) -> bool:
        return f"{path}/".startswith(self._workspace)

    def in_scratch(self, path: str) -> bool:
        """A workspace or a home does not become scratch by lying below /tmp."""
        folder = f"{path}/"
        return folder.startswith(SCRATCH) and not folder.startswith(self._workspace + self._home)

    def allows(self, rule: str, alert_class: str, verb: str, name: str) -> bool:
        listed = self._lists.get(list_for(alert_class, verb))
        if listed and listed.match(name):
            return True
        return any(pattern.match(name) for pattern in self._by_rule.get(rule, ()))
