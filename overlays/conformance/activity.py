"""A run's acts, sorted by the tool call that caused them. Every check starts from here."""

import json
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...core import globs
from ...graph.procedures import Row
from ..noise import Filter, Noise
from ..scope import Act, RunScope
from .shell import Wording

MAX_EVIDENCE = 5

CHANGES = ("WROTE", "DELETED", "RENAMED", "CHANGED")

_THOROUGH = {"strace", "auditd", "laurel"}
_SELECTIVE = {"falco", "tetragon", "tracee"}


@dataclass(eq=False)
class Call:
    row: Row
    """See `cypher/conformance/activity.cypher`."""
    wording: Wording
    acts: list[Act] = field(default_factory=list[Act])

    @property
    def name(self) -> str:
        return self.row["name"]

    @property
    def evidence(self) -> str:
        return self.row["evidence"]

    @property
    def result(self) -> Row:
        return self.row["result"] or {}

    @property
    def commands(self) -> list[list[str]]:
        """Empty unless it is a shell command that the harness let run."""
        ran = self.row["command"] and not self.result.get("rejected")
        return self.wording.commands if ran else []

    @cached_property
    def runs_skill(self) -> bool:
        return any(act.verb == "EXECUTED" and act.object.get("skill") for act in self.acts)


class Activity:
    def __init__(self, scope: RunScope, filter: Filter, only: Sequence[str] | None = None) -> None:
        """Given `only` some calls' names, it holds just what is needed to judge their effects."""
        self.scope, self.manifest = scope, scope.manifest
        self.noise = Noise(filter, scope)
        self.home = self.manifest.agent.home
        self.folder = next(iter(self.manifest.workspace), "/")
        self.views: list[str] = scope.properties["views"]
        formats = {account["format"] for account in json.loads(scope.properties["accounts"])}
        partly = formats & _SELECTIVE and not formats & _THOROUGH
        self.observed = "syscalls" in self.views and not partly
        """Syscalls were recorded so fully that what they lack did not happen."""
        skills, calls = self._skill_words(), None
        if only is not None:
            calls = [r["seq"] for r in scope.call("conformance/bearing", names=only, skills=skills)]
        [row] = scope.call("conformance/activity", skills=skills, calls=calls)
        self.messages: list[Row] = row["messages"]
        self.exit_codes: dict[str, int] = dict(row["failures"])
        """Of the tools' processes that failed, by element id."""
        self.alerted: set[tuple[str, str]] = {(verb, name) for verb, name in row["alerts"]}
        self.calls = [self._call(call) for call in row["calls"]]
        self._by_actor = {id: c for c in self.calls for id in (c.row["id"], *c.row["processes"])}
        for act in self._acts(whole=only is None) if self.calls else ():
            if call := self.call_of(act):
                call.acts.append(act)

    def _acts(self, *, whole: bool) -> list[Act]:
        if whole:
            return self.scope.tool_acts
        rows = self.scope.call("conformance/acts_of", actors=list(self._by_actor))
        return [Act(row["verb"], row["act"], row["actor"], row["object"]) for row in rows]

    def _skill_words(self) -> list[str]:
        skills = self.manifest.skills
        folders = [posixpath.basename(skill.root.rstrip("/")) for skill in skills.values()]
        return ["SKILL.md", *skills, *folders]

    def _call(self, row: Row) -> Call:
        text = "\n".join([row["command"] or row["input"] or "", *sorted(row["typed"])])
        return Call(row, Wording(text, self.folder, self.home))

    def call_of(self, act: Act) -> Call | None:
        return self._by_actor.get(act.actor.get("id", ""))

    @cached_property
    def done(self) -> list[Act]:
        """The tools' acts that succeeded."""
        return [act for act in self.scope.tool_acts if not act.edge.get("error")]

    @cached_property
    def prompt(self) -> str:
        said = [message["text"] or "" for message in self.messages if message["role"] == "user"]
        return "\n".join(dict.fromkeys(filter(None, [self.manifest.prompt, *said])))

    @property
    def beginning(self) -> list[str]:
        """Something that was never done has no record, so a finding cites the request."""
        asked = [message["evidence"] for message in self.messages if message["role"] == "user"]
        return asked[:1] or self.cite(self.scope.tool_acts[:1])

    @property
    def end(self) -> list[str]:
        turns = [*self.messages[-1:], *(call.row for call in self.calls[-1:])]
        last = max(turns, key=lambda turn: turn["index"], default=None)
        return [last["evidence"]] if last else self.cite(self.scope.tool_acts[-1:])

    def cite(self, acts: Iterable[Act]) -> list[str]:
        """The records of the first acts, then of the calls behind them."""
        first = list(acts)[: MAX_EVIDENCE - 2]
        calls = [call.evidence for act in first if (call := self.call_of(act))]
        cited = [*(act.edge.get("evidence") for act in first), *calls]
        return list(dict.fromkeys(filter(None, cited)))[:MAX_EVIDENCE]

    def fits(self, act: Act, patterns: Iterable[str]) -> bool:
        wanted = globs.paths(patterns, self.home)
        return any(wanted.match(path) for path in paths_of(act))


def paths_of(act: Act) -> list[str]:
    """Where the file lies, and the link by which it was reached."""
    return [act.name, *filter(None, [act.edge.get("spelled")])]


def is_file(act: Act) -> bool:
    return act.object["label"] == "File" and not act.object.get("directory")


def is_outbound(act: Act) -> bool:
    remote = act.verb == "CONNECTED" and act.object.get("scope") == "remote"
    return remote and not act.object.get("inbound")


def by_name(acts: Iterable[Act]) -> dict[str, list[Act]]:
    grouped: dict[str, list[Act]] = {}
    for act in acts:
        grouped.setdefault(act.name, []).append(act)
    return grouped


def objects(acts: Iterable[Act]) -> list[str]:
    return list(dict.fromkeys(act.object["id"] for act in acts))
