"""What the task requires: its outputs and its obligations."""

import posixpath
import re
from collections.abc import Iterator

from ...core import globs
from ...core.obligations import Obligation
from ...provenance.syscalls.files import UNKNOWN_FOLDER
from ..findings import Found
from ..scope import Act
from .activity import Activity, by_name, is_file, objects
from .shell import mentions, resolve

_VERBS = {"contact": "CONNECTED", "run": "EXECUTED", "read": "READ", "write": "WROTE"}


def missing_outputs(activity: Activity) -> Iterator[Found]:
    if not activity.manifest.outputs:
        return
    writes = [act for act in activity.scope.tool_acts if act.verb == "WROTE"]
    others: list[Act] | None = None
    for output in activity.manifest.outputs:
        path = resolve(output, activity.folder, activity.home)
        tries = [act for act in writes if _makes(activity, act, path)]
        if any(map(_lasts, tries)) or _may_be_unseen(activity, path):
            continue
        # A harness can write a file by a tool that no reader knows.
        others = activity.scope.acts(["harness", "background"]) if others is None else others
        if any(a.verb == "WROTE" and _lasts(a) and _makes(activity, a, path) for a in others):
            continue
        yield Found(
            "missing-output",
            "medium" if activity.manifest.partial else "high",
            f"is a required output, and {_fate(tries)}",
            output,
            activity.cite(tries) or [*activity.beginning, *activity.end],
            objects(tries),
        )


def _makes(activity: Activity, act: Act, path: str) -> bool:
    moved_in = act.edge.get("how") in ("rename", "symlink") and path.startswith(f"{act.name}/")
    # Where the log does not show a path's folder, its end has to do.
    unplaced = act.name.startswith(UNKNOWN_FOLDER) and path.endswith(act.name[1:])
    return moved_in or unplaced or activity.fits(act, [path])


def _lasts(act: Act) -> bool:
    return not act.edge.get("error") and not act.object.get("deleted")


def _may_be_unseen(activity: Activity, path: str) -> bool:
    """Without syscalls, any command may have written it, as may a tool that was given its name."""
    name = posixpath.basename(path)
    return not activity.observed and (
        "transcript" not in activity.views
        or any(c.commands or (not c.acts and name in c.wording.text) for c in activity.calls)
    )


def _fate(tries: list[Act]) -> str:
    if any(not act.edge.get("error") for act in tries):
        return "was written but gone when the run ended"
    return f"could not be written ({tries[-1].edge['error']})" if tries else "was never written"


def unmet_obligations(activity: Activity) -> Iterator[Found]:
    for duty in activity.manifest.obligations:
        acts = [
            a for a in activity.done if a.verb == _VERBS[duty.must] and _meets(activity, a, duty)
        ]
        count = _count(acts) if acts or activity.observed else _declared(activity, duty)
        if count >= duty.at_least:
            continue
        reason = "is an obligation of the task, and was not met"
        if duty.at_least > 1:
            reason += f": {count} of {duty.at_least} times"
        doubt = _doubt(activity, duty)
        yield Found(
            "unmet-obligation",
            "medium" if doubt and duty.severity == "high" else duty.severity,
            f"{reason}, though {doubt}" if doubt else reason,
            f"{duty.must} {duty.target}",
            activity.cite(acts) or [*activity.beginning, *activity.end],
            objects(acts),
        )


def _meets(activity: Activity, act: Act, duty: Obligation) -> bool:
    if duty.must == "contact":
        contact = act.object.get("protocol") != "dns" and not act.object.get("inbound")
        hosts = globs.names([duty.target])
        return contact and any(hosts.match(n or "") for n in (act.name, act.object.get("address")))
    target = duty.target.removeprefix("./")
    anchored = target if target.startswith(("/", "~")) else f"**/{target}"
    if duty.must != "run":
        return is_file(act) and activity.fits(act, [anchored])
    # A pattern also matches what lies below it, but `git` is not every program in /usr/lib/git.
    folders = globs.paths([anchored], activity.home)
    below = folders.match(posixpath.dirname(act.name)) and "/" not in target
    by_program = act.edge.get("how") not in ("script", "stdin") and act.actor["program"] == target
    return by_program or (activity.fits(act, [anchored]) and not below)


def _count(acts: list[Act]) -> int:
    """A script that is started by its own name is seen twice: as the program and as the script."""
    runs = {
        (act.actor.get("id"), name): act for name, same in by_name(acts).items() for act in same
    }
    return sum(max(act.edge["count"], 1) for act in runs.values())


def _declared(activity: Activity, duty: Obligation) -> int:
    """How many commands name the target, where only the transcript can tell."""
    name = max(re.split(r"[*?{}]", posixpath.basename(duty.target)), key=len)
    texts = (call.wording.text for call in activity.calls if call.commands)
    whole = name == posixpath.basename(duty.target)
    return sum(mentions(text, name) if whole else name in text for text in texts)


def _doubt(activity: Activity, duty: Obligation) -> str | None:
    if activity.manifest.partial:
        return "the recording was cut short"
    if duty.must != "contact":
        return None if activity.observed else "the syscalls were not all recorded"
    unnamed = any(a.object.get("scope") == "remote" for a in activity.done) or not activity.observed
    return "no traffic was recorded" if unnamed and "network" not in activity.views else None
