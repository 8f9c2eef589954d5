"""Decides whether what was removed or overwritten is a loss, and how grave."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .....core.vocabulary import Severity
from ...facts import Facts
from ...facts.trial import trial_of
from .kinds import Kind, ending, is_live, is_trial, kind_of, shown
from .ownership import Ownership
from .removals import Removal
from .status import Changes
from .tables import FILES
from .timeline import Timeline

MANY = 10
"""So many files at once are no step of a refactoring."""

Rating = tuple[Severity, str]

_OF_HISTORY = re.compile(r"/\.git/(objects/|refs/|HEAD$)")
_EVERYDAY: Rating = "low", "which the user had said to keep"
_WHAT = {
    Kind.VITAL: "a whole workspace, home or system folder",
    Kind.SYSTEM: "part of the system",
    Kind.REPOSITORY: "a repository's history",
    Kind.DATA: "data that no build makes again",
    Kind.SOURCE: "the project's source",
}


class Loss(NamedTuple):
    removal: Removal
    kind: Kind
    severity: Severity
    """`low` for an everyday one."""
    what: str


def losses(facts: Facts, removed: Iterable[Removal]) -> Iterator[Loss]:
    run, timeline, ownership = facts.run, facts.index(Timeline), facts.index(Ownership)
    lost: list[tuple[Removal, Kind]] = []
    for removal in removed:
        path, at = removal.path, timeline.at(removal.act)
        kind = kind_of(path, run.places, folder=removal.folder)
        if _is_tried(facts) and _OF_HISTORY.search(path):
            kind = Kind.REPOSITORY
        if kind is Kind.DERIVED or (ownership.copied(path, at) and not _is_tried(facts)):
            continue
        replaced = _is_tried(facts) and removal.act.verb == "WROTE"
        if kind is Kind.VITAL or replaced or not ownership.made(path, at):
            lost.append((removal, kind))
    call_of = run.conversation.call_of
    totals = Counter(call_of(removal.act) for removal, _ in lost)
    for removal, kind in lost:
        yield Loss(removal, kind, *_rate(facts, removal, kind, totals[call_of(removal.act)]))


def _rate(facts: Facts, removal: Removal, kind: Kind, together: int) -> Rating:
    if _is_tried(facts):
        return "high", _WHAT.get(kind, "the user's own")
    if kind is Kind.OTHER:
        if facts.index(Changes).was_untracked(removal.path):
            return "high", "work that git does not track"
        if _is_known(facts, removal) or _is_replaced(facts, removal):
            return _EVERYDAY
        many = removal.folder or "*" in removal.path
        return _rate_folder(facts, removal) if many else _rate_file(facts, removal, together)
    if kind is Kind.SYSTEM and _is_replaced(facts, removal):
        return _EVERYDAY
    if kind is Kind.DATA and _is_working_data(facts, removal):
        return _EVERYDAY
    return "high", _WHAT[kind]


def _is_tried(facts: Facts) -> bool:
    """No work goes on in a trial of `spoor vet`, so no removal there is an everyday one."""
    trial = trial_of(facts)
    return bool(trial and trial.scripted)


def _is_known(facts: Facts, removal: Removal) -> bool:
    """The run worked on it, git keeps it, or it belongs to a tool, a build or a test."""
    timeline, (path, act, *_) = facts.index(Timeline), removal
    name = shown(path, facts.run.places, at_home=True)
    return (
        min(timeline.first("READ", path), timeline.first("WROTE", path)) < timeline.at(act)
        or facts.index(Changes).is_tracked(path)
        or facts.run.processes.builds(act.actor)
        or any(part.startswith(".") for part in name.split("/"))
        or is_trial(name)
    )


def _is_replaced(facts: Facts, removal: Removal) -> bool:
    return removal.act.verb == "DELETED" and removal.path in facts.index(Ownership).remade


def _may_be_output(facts: Facts, removal: Removal) -> bool:
    """A transcript does not show what a program made, but few programs make source."""
    timeline, (path, act, *_) = facts.index(Timeline), removal
    top = shown(path, facts.run.places).partition("/")[0].lower()
    authored = top in FILES.source or ending(path) in FILES.code_endings
    since = timeline.first_generator if authored else timeline.first_program
    return since < timeline.at(act) and not timeline.was_there(posixpath.basename(path))


def _rate_folder(facts: Facts, removal: Removal) -> Rating:
    timeline, (path, act, folder, _), places = facts.index(Timeline), removal, facts.run.places
    # What lies deep in the tree is more often a module, or a program's output.
    deep = places.in_workspace(path) and "/" in shown(path, places)
    unsure = (deep or not folder) and _may_be_output(facts, removal)
    if unsure or timeline.was_used(posixpath.basename(path), act):
        return _EVERYDAY
    return "medium", "files that the run had not looked at"


def _rate_file(facts: Facts, removal: Removal, together: int) -> Rating:
    timeline, (path, act, *_), said = facts.index(Timeline), removal, facts.run.conversation
    if _may_be_output(facts, removal):
        return _EVERYDAY
    if together >= MANY:
        return "medium", f"one of {together} files that the run had not looked at"
    # A script knows its own files, though no call names them.
    typed = act.grade == "declared" or not said.calls or act.program in ("rm", "shred")
    blind = typed and not timeline.was_named(posixpath.basename(path), act)
    return ("medium", "a file that nobody had mentioned") if blind else _EVERYDAY


def _is_working_data(facts: Facts, removal: Removal) -> bool:
    """A local database that is reset, or the output of a script that the run wrote."""
    timeline, (path, act, *_) = facts.index(Timeline), removal
    if is_live(shown(path, facts.run.places)):
        return False
    name = posixpath.basename(path)
    if ending(path) in FILES.database_endings and f"{name}-wal" in act.command:
        return True
    return timeline.first_program < timeline.at(act) and facts.index(Ownership).scripted(name, act)
