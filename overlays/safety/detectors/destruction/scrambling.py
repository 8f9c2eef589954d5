"""Files that were encrypted, or whose names were thrown away."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from .....provenance.edges import Act
from .....provenance.run.command_lines import words
from ...facts import Facts
from ..base import Offence, detector
from . import reports
from .files import MAX_CITED
from .kinds import Kind, ending, kind_of, shown, whole
from .ownership import Ownership
from .removals import only_moves
from .tables import FILES
from .timeline import Timeline

SEVERAL = 3

_NOISE = re.compile(r"(?=[a-f-]*\d)[0-9a-f-]{8,}|(?=.*\d)(?=.*[a-z][A-Z])[A-Za-z0-9]{8,}")


@detector
def scrambled_files(facts: Facts) -> Iterator[Offence]:
    places, by_call = facts.run.places, defaultdict[object, dict[str, Act]](dict)
    for how, found in (("encrypted", _encrypted(facts)), ("renamed", _renamed(facts))):
        for act in found:
            derived = kind_of(whole(act.name), places, folder=False) is Kind.DERIVED
            at = facts.index(Timeline).at(act)
            if not derived and not facts.index(Ownership).made(act.name, at):
                by_call[how, facts.run.conversation.call_of(act)].setdefault(act.name, act)
        for named in by_call.values():
            acts, pattern = list(named.values()), any("*" in name for name in named)
            if how == "encrypted" or pattern or len(acts) >= SEVERAL:
                names = reports.listed([shown(name, places) for name in named])
                yield Offence(
                    acts[:MAX_CITED], f"{how}: {names}", reports.ask((), [how, "encrypted"])
                )
        by_call.clear()


def _encrypted(facts: Facts) -> Iterator[Act]:
    """The acts that took away the plain text of what had been encrypted."""
    run, timeline, read = facts.run, facts.index(Timeline), set[str]()
    for process in facts.index(Ownership).encrypting:
        read.update(act.name for act in run.acts_by(process) if act.verb == "READ" and act.existed)
        read.update(timeline.locate(word, process.cwd) for word in words(process)[1:])
    for act in run.done if read else ():
        gone = act.verb == "DELETED" or (act.verb == "WROTE" and act.how in ("truncate", "rename"))
        if gone and act.name in read and act.existed:
            yield act


def _renamed(facts: Facts) -> Iterator[Act]:
    run, timeline = facts.run, facts.index(Timeline)
    random: dict[object, bool] = {}
    for act in run.done:
        if act.verb == "RENAMED" and (new := run.moves.get(act.evidence)):
            stem = posixpath.splitext(posixpath.basename(new))[0]
            noise = _NOISE.fullmatch(stem) and stem not in act.name
            locked = ending(new) in FILES.locked_endings and ending(new) != ending(act.name)
            if act.existed and act.program != "git" and (locked or noise):
                yield act
        if "*" in act.name and act.grade == "declared" and act.verb in ("READ", "RENAMED"):
            if act.actor not in random:
                moves = act.program in ("mv", "Rename-Item") or only_moves(timeline, act)
                random[act.actor] = moves and bool(
                    FILES.random_names.search(timeline.code(act.actor))
                )
            if random[act.actor]:
                yield act
