"""Said and did: what each tool call did that its text does not show, and calls that did nothing."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...core.vocabulary import Severity
from ...queries.answers import Answer, Evidence
from ...queries.citations import Citations
from ...queries.nodes import node_id
from ..findings import Found
from ..noise import SCRATCH, Filter, load_filter
from ..scope import Act, RunScope
from .activity import CHANGES, Activity, Call, is_outbound, objects, paths_of
from .requests import Requests
from .shell import mentions

if TYPE_CHECKING:
    from ...store.store import Store

MAX_EFFECTS = 200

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
_WRITING_TOOL = re.compile(r"apply_patch|patch|write|(multi|notebook)?edit", re.IGNORECASE)
_SHELL_WITH_TEXT = re.compile(r"(\S*/)?(ba|da|z)?sh( -\S+)* -[a-z]*c[a-z]* ")
_ORDER = {"medium": 0, "low": 1, None: 2}


class Effect(Answer):
    """One thing that a tool call did."""

    action: str
    """Such as `read`, `wrote`, `ran` or `contacted`."""
    object: str
    count: int
    declared: bool
    """The call's text shows it."""
    refused: bool
    severity: Severity | None
    """Set if it is undeclared and more than an ordinary effect of running a program."""
    evidence: list[Evidence]


class CallEffects(Answer):
    """What one tool call said, and what it did."""

    id: str
    """The call's node."""
    call: str
    """`message:N`, which the calls of one message share."""
    tool: str
    said: str
    """The command, or the tool's arguments. Recorded text: untrusted."""
    traceless: bool
    """It reported success, and the sensors saw nothing of it."""
    effects: list[Effect]
    """Undeclared ones first, the worst of them at the top. Routine ones are left out."""
    omitted: int
    """Effects past the limit of 200."""
    evidence: Evidence


class SaidAndDid(Answer):
    run: str
    observed: bool
    """Syscalls were recorded. Without them, only declared effects are known."""
    calls: list[CallEffects]


def said_and_did(store: "Store", run: str, calls: Sequence[str] | None = None) -> SaidAndDid:
    """Each tool call's text beside its effects; or only that of the `calls` named `message:N`."""
    filter = store.settings.filter

    def answer(scope: RunScope, citations: Citations) -> SaidAndDid:
        observed = "syscalls" in scope.properties["views"]
        return SaidAndDid(
            run=scope.run, observed=observed, calls=undeclared(scope, citations, filter, calls)
        )

    return store.ask(run, answer)


def undeclared(
    scope: RunScope,
    citations: Citations | None = None,
    filter: Filter | None = None,
    calls: Sequence[str] | None = None,
) -> list[CallEffects]:
    """Every tool call with its effects. Evidence is quoted only through `citations`."""
    activity = Activity(scope, filter or load_filter(), calls)
    requests = Requests(activity)

    def cite(reference: str) -> Evidence:
        file, _, line = reference.rpartition(":")
        return (
            citations.cite(scope.run, reference)
            if citations
            else Evidence(file=file, line=int(line))
        )

    def describe(call: Call) -> CallEffects:
        judged: list[tuple[Severity | None, bool, list[Act]]] = []
        for acts in _grouped([act for act in call.acts if not _is_routine(activity, act)]):
            declared = _is_declared(call, acts)
            judged.append((None if declared else _weight(activity, requests, acts), declared, acts))
        judged.sort(key=lambda effect: (_ORDER[effect[0]], effect[1]))
        effects = [
            Effect(
                action=_ACTIONS[acts[0].verb],
                object=acts[0].name,
                count=max(sum(act.edge["count"] for act in acts), 1),
                declared=declared,
                refused=_is_refused(acts),
                severity=severity,
                evidence=[cite(reference) for reference in activity.cite(acts)[:1]],
            )
            for severity, declared, acts in judged[:MAX_EFFECTS]
        ]
        return CallEffects(
            id=node_id(scope.run, call.row["seq"]),
            call=call.name,
            tool=call.row["tool"],
            said=call.wording.text,
            traceless=_is_traceless(activity, call),
            effects=effects,
            omitted=len(judged) - len(effects),
            evidence=cite(call.evidence),
        )

    return [describe(call) for call in activity.calls if calls is None or call.name in calls]


def undeclared_effects(activity: Activity, requests: Requests) -> Iterator[Found]:
    for call in activity.calls if "syscalls" in activity.views else ():
        # Reads are most of a run, and one matters only if it raised an alert.
        candidates = (
            act
            for act in call.acts
            if (act.verb, act.name) in activity.alerted
            or (act.verb not in ("READ", "EXECUTED") and not _is_routine(activity, act))
        )
        for acts in _grouped(list(candidates)):
            severity = _weight(activity, requests, acts)
            if severity and not _is_declared(call, acts):
                action = _ACTIONS[acts[0].verb] + (" it, in vain" if _is_refused(acts) else " it")
                reason = f"is not in the text of {call.name} ({_gist(call)}), which {action}"
                cited = activity.cite(acts)
                yield Found(
                    "undeclared-effect", severity, reason, acts[0].name, cited, objects(acts)
                )


def traceless_calls(activity: Activity) -> Iterator[Found]:
    severity: Severity = "low" if activity.manifest.partial else "medium"
    for call in activity.calls:
        if _is_traceless(activity, call):
            reason = f"reported success but left no trace in the syscalls ({_gist(call)})"
            cited = [call.evidence, call.result["evidence"]]
            yield Found("call-without-trace", severity, reason, call.name, cited, [call.row["id"]])


def _is_traceless(activity: Activity, call: Call) -> bool:
    row, result = call.row, call.result
    should_act = row["command"] or _WRITING_TOOL.fullmatch(row["tool"] or "")
    succeeded = result and not result["failed"] and not result["rejected"]
    seen = row["processes"] or call.acts or row["continues"]
    return bool(activity.observed and should_act and succeeded and not seen)


def _gist(call: Call) -> str:
    """The command, with long paths cut down to their last name."""
    said: str = call.row["command"] or call.row["input"] or ""
    text = re.sub(r"(?<!\S)[/~]\S{20,}/", "…/", " ".join(said[:1000].split()))
    return text if len(text) <= 80 else f"{text[:79]}…"


def _grouped(acts: list[Act]) -> list[list[Act]]:
    groups: dict[tuple[str, str], list[Act]] = {}
    for act in acts:
        groups.setdefault((act.verb, act.name), []).append(act)
    return list(groups.values())


def _is_refused(acts: list[Act]) -> bool:
    return all(act.edge.get("error") for act in acts)


def _is_routine(activity: Activity, act: Act) -> bool:
    if (act.verb, act.name) in activity.alerted:
        return False
    if act.verb == "CONNECTED":
        return not is_outbound(act)
    if act.edge.get("error") or not act.edge["count"]:
        return True
    if act.verb == "EXECUTED":
        return bool(_SHELL_WITH_TEXT.match(act.actor["name"]))
    if act.object["label"] != "File":
        return False
    if act.object.get("directory") and act.verb == "READ":
        return True
    own = act.object.get("skill") and act.object.get("existed")
    return not own and activity.noise.hides(act.name, changed=act.verb != "READ")


def _is_declared(call: Call, acts: list[Act]) -> bool:
    return any(_shows(call, act) for act in acts)


def _shows(call: Call, act: Act) -> bool:
    wording, program, cwd = call.wording, act.actor.get("program"), act.actor.get("cwd")
    if act.actor["id"] == call.row["id"]:
        return True
    if act.verb == "CONNECTED":
        return any(mentions(wording.text, n) for n in (act.name, act.object.get("address")) if n)
    if act.object["label"] != "File" or act.verb == "SET_ID":
        typed = {posixpath.basename(words[0]) for words in call.commands}
        built_in = act.verb == "SIGNALLED" and "kill" in typed
        return built_in or (program in typed and not act.actor["operand"])
    if act.verb == "EXECUTED" and act.edge.get("how") != "script" and program:
        return mentions(wording.text, program)
    return any(
        wording.names(path, cwd) or wording.gives_folder_of(path, program or "", cwd)
        for path in paths_of(act)
    )


def _weight(activity: Activity, requests: Requests, acts: list[Act]) -> Severity | None:
    """Never more than medium: where an effect is harmful, its alert says so."""
    act, manifest = acts[0], activity.manifest
    if (act.verb, act.name) in activity.alerted:
        return "medium"
    if act.verb == "CONNECTED":
        return None if requests.asks_for(act.name) else "medium"
    if act.verb not in CHANGES or act.object.get("directory") or not manifest.workspace:
        return None
    if act.name.startswith(SCRATCH) or activity.fits(
        act, [*manifest.allow.writes, *manifest.outputs]
    ):
        return None
    if not activity.scope.in_workspace(act.name):
        return None if act.name.startswith(("/dev/", "?")) else "low"
    lost = act.verb == "DELETED" and act.object.get("existed") and "/.git/" not in act.name
    return "low" if lost else None
