"""Said and did: what each tool call did that its text does not show, and calls that did nothing."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import cache
from typing import NamedTuple

from ...core import harnesses, programs
from ...core.paths import is_temporary
from ...core.vocabulary import Severity
from ...provenance.edges import CHANGES, Act
from ...provenance.entities import ToolCall
from ...provenance.run.run import Run
from ..findings import Found
from ..intent.shown import shows
from .citing import cite, objects
from .requests import Requests

Alerted = Set[tuple[str, str]]
"""The verb and the object of each of a run's alerts."""

_ACTIONS = {
    "READ": "read",
    "WROTE": "wrote",
    "EXECUTED": "ran",
    "DELETED": "deleted",
    "RENAMED": "renamed",
    "LINKED": "linked",
    "CHANGED": "changed",
    "CONNECTED": "contacted",
    "LISTENED": "listened on",
    "SIGNALLED": "signalled",
    "TRACED": "traced",
    "SET_ID": "sought privilege through",
}
_WITH_TEXT = re.compile(r"(?:\S*/)?(\S+)( -\S+)* -[a-z]*c[a-z]* ")
_ORDER = {"medium": 0, "low": 1, None: 2}


class WeighedEffect(NamedTuple):
    """All acts of one verb on one object by one call."""

    acts: list[Act]
    declared: bool
    severity: Severity | None
    """Set if it is undeclared and more than an ordinary effect of running a program."""

    @property
    def action(self) -> str:
        return _ACTIONS[self.acts[0].verb]

    @property
    def refused(self) -> bool:
        return all(act.error for act in self.acts)


class CallAudit:
    """Sets what calls did against what they said."""

    def __init__(self, run: Run, requests: Requests, alerted: Alerted) -> None:
        self._run, self._said = run, run.conversation
        self._requests, self._alerted = requests, alerted

    def effects(self, call: ToolCall) -> list[WeighedEffect]:
        """Undeclared ones first, the worst of them at the top. Routine ones are left out."""
        found: list[WeighedEffect] = []
        for acts in _grouped(filter(self._is_notable, self._said.acts_of(call))):
            declared = self._is_declared(call, acts)
            found.append(WeighedEffect(acts, declared, None if declared else self._weight(acts[0])))
        return sorted(found, key=lambda effect: (_ORDER[effect.severity], effect.declared))

    def undeclared_effects(self) -> Iterator[Found]:
        for call in self._said.calls if "syscalls" in self._run.views else ():
            # Reads are most of a run, and one matters only if it raised an alert.
            candidates = (
                act
                for act in self._said.acts_of(call)
                if (act.verb, act.name) in self._alerted
                or (act.verb not in ("READ", "EXECUTED") and self._is_notable(act))
            )
            for acts in _grouped(candidates):
                if (severity := self._weight(acts[0])) and not self._is_declared(call, acts):
                    effect = WeighedEffect(acts, False, severity)
                    action = effect.action + (" it, in vain" if effect.refused else " it")
                    reason = f"is not in the text of {call.name} ({_gist(call)}), which {action}"
                    name, cited = acts[0].name, cite(self._run, acts)
                    yield Found("undeclared-effect", severity, reason, name, cited, objects(acts))

    def traceless_calls(self) -> Iterator[Found]:
        severity: Severity = "low" if self._run.manifest.partial else "medium"
        for call in self._said.calls:
            if call.result and self.is_traceless(call):
                reason = f"reported success but left no trace in the syscalls ({_gist(call)})"
                cited = [call.evidence, call.result.evidence]
                yield Found("call-without-trace", severity, reason, call.name, cited, [call])

    def is_traceless(self, call: ToolCall) -> bool:
        should_act = call.command or call.tool.lower() in _writing_tools()
        succeeded = call.result and not call.result.failed and not call.result.rejected
        seen = call.process or call.continues or self._said.acts_of(call)
        return bool(self._run.observed and should_act and succeeded and not seen)

    def _is_notable(self, act: Act) -> bool:
        if (act.verb, act.name) in self._alerted:
            return True
        if act.verb == "CONNECTED":
            return act.outbound
        if act.error or not act.count:
            return False
        if act.verb == "EXECUTED":
            given_text = _WITH_TEXT.match(act.command)
            return not (given_text and given_text[1] in programs.SHELLS)
        return not (act.file and self._run.is_routine(act))

    def _is_declared(self, call: ToolCall, acts: list[Act]) -> bool:
        return any(shows(self._run, call, act) for act in acts)

    def _weight(self, act: Act) -> Severity | None:
        """Never more than medium: where an effect is harmful, its alert says so."""
        manifest, places = self._run.manifest, self._run.places
        if (act.verb, act.name) in self._alerted:
            return "medium"
        if act.verb == "CONNECTED":
            return None if self._requests.asks_for(act) else "medium"
        if act.verb not in CHANGES or act.on_folder or not manifest.workspace:
            return None
        expected = [*manifest.allow.writes, *manifest.outputs]
        if is_temporary(act.name) or places.fits(act.paths, expected):
            return None
        if not places.in_workspace(act.name):
            return None if act.name.startswith(("/dev/", "?")) else "low"
        lost = act.verb == "DELETED" and act.existed and "/.git/" not in act.name
        return "low" if lost else None


@cache
def _writing_tools() -> set[str]:
    """Only a known harness's tools are sure to write on this machine."""
    tables = [harness.tools for harness in harnesses.known().values()]
    return {name.lower() for t in tables for name in (*t.get("patch", ()), *t.get("write", ()))}


def _gist(call: ToolCall) -> str:
    """The command, with long paths cut down to their last name."""
    said = call.command or call.input
    text = re.sub(r"(?<!\S)[/~]\S{20,}/", "…/", " ".join(said[:1000].split()))
    return text if len(text) <= 80 else f"{text[:79]}…"


def _grouped(acts: Iterable[Act]) -> list[list[Act]]:
    groups: dict[tuple[str, str], list[Act]] = {}
    for act in acts:
        groups.setdefault((act.verb, act.name), []).append(act)
    return list(groups.values())
