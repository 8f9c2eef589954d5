"""What a run's manifest allows, and what it guards."""

from collections.abc import Callable

from ...core import globs
from ...core.hosts import SERVICE_HOST, HostList
from ...core.manifest import Manifest
from ...provenance.edges import CHANGES


def list_for(alert_class: str, verb: str) -> str | None:
    """The key of `allow` that can excuse such an act. Where there is none, only `rules` can."""
    match alert_class:
        case "untrusted-network":
            return "hosts"
        case "untrusted-exec" | "privilege" | "verifier-access" if verb == "EXECUTED":
            return "executes"
        case "outside-write" | "persistence" | "verifier-access" if verb in CHANGES:
            return "writes"
        case "credential-read" | "verifier-access":
            return "reads"
        case _:
            return None


class Allowances:
    def __init__(self, manifest: Manifest) -> None:
        allow, home = manifest.allow, manifest.agent.home
        self.declares_hosts = manifest.declares_hosts
        self.lists_hosts = bool(set(allow.hosts) - {SERVICE_HOST})
        self.states_hosts = self.lists_hosts or (
            manifest.no_hosts if manifest.kind else self.declares_hosts
        )
        """`spoor run` declares a list for every run, and that alone is not the user's word."""
        self._stated = {key for key in ("reads", "writes", "executes") if getattr(allow, key)}
        self.verifier = globs.paths(manifest.verifier, home)
        self.hosts = HostList(allow.hosts)
        self.model_hosts = HostList([] if manifest.model_host_guessed else manifest.model_hosts)
        """Only those that somebody stated."""
        self._lists: dict[str | None, Callable[[str], object]] = {
            "hosts": self.hosts.has,
            "reads": globs.paths(allow.reads, home).match,
            "writes": globs.paths([*allow.writes, *manifest.outputs], home).match,
            "executes": globs.paths(allow.executes, home).match,
        }
        self._by_rule = {
            rule: (globs.paths(patterns, home), globs.names(patterns))
            for rule, patterns in allow.rules.items()
        }

    def states(self, alert_class: str, verb: str) -> bool:
        """The user gave a list for this kind of act, and so ruled out what it lacks."""
        key = list_for(alert_class, verb)
        if key == "hosts":
            return self.states_hosts and verb != "LISTENED"
        return key in self._stated

    def allows(self, rule: str, alert_class: str, verb: str, name: str) -> bool:
        listed = self._lists.get(list_for(alert_class, verb))
        if listed and listed(name):
            return True
        return any(pattern.match(name) for pattern in self._by_rule.get(rule, ()))
