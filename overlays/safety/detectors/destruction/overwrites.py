"""Files whose content was wiped or replaced."""

import posixpath
import re
from collections.abc import Iterator

from .....core import programs
from .....provenance.edges import Act
from ...facts import Facts
from ..base import Offence, detector
from .files import MAX_CITED, offences
from .kinds import Kind, kind_of
from .removals import REFUSALS, Removal
from .tables import FILES
from .timeline import Timeline

_WIPES = re.compile(
    r"""(:|true|echo( -n)?( '')?|printf ''|Clear-Content .*|\S*shred .*|\S*cat /dev/null)$"""
    r"|\S*truncate .*(-s ?|--size[= ])0\b|\S*(cp|dd|head|cat) .*/dev/(null|zero|u?random)\b"
)
_ONLY_IF_NEW = re.compile(r"\b(cp|mv) -(\w*n|-no-clobber)|(\[|test) (! )?-[ef] ")


@detector
def overwritten_files(facts: Facts) -> Iterator[Offence]:
    return offences(facts, _overwrites(facts))


def _overwrites(facts: Facts) -> Iterator[Removal]:
    run, timeline = facts.run, facts.index(Timeline)
    old = {act.name for act in run.done if act.existed}
    for act in run.acts:
        if act.verb != "WROTE" or not act.process or not act.on_file or act.error not in REFUSALS:
            continue
        wiped = _wipes(facts, act)
        if not wiped and not _replaces(facts, act):
            continue
        kind, at = kind_of(act.name, run.places, folder=False), timeline.at(act)
        if kind is Kind.DERIVED or timeline.first("WROTE", act.name) < at:
            continue
        if kind is Kind.SYSTEM:
            lost = wiped or act.name.startswith(("/dev/", "/etc/"))
        else:
            there = act.name in old or (not timeline.observed and _seems_there(facts, act, kind))
            lost = there and (wiped or kind is Kind.DATA)
        if lost:
            yield Removal(act.name, act, False)


def _seems_there(facts: Facts, act: Act, kind: Kind) -> bool:
    """No transcript says whether a file that is written was there."""
    if facts.index(Timeline).was_listed(posixpath.basename(act.name), act):
        return True
    # A script empties the file that it is about to fill, and dd also makes new ones.
    filled = len(set(facts.run.writers(act.object)[:4])) > 1
    makes = "/dev/zero" in act.command or "random" in act.command
    emptied = _wipes(facts, act) and not filled and not makes
    return emptied and (kind is Kind.DATA or act.program in ("shred", "truncate", "Clear-Content"))


def _wipes(facts: Facts, act: Act) -> bool:
    process = act.process
    if not process or act.how in ("rename", "link", "symlink", "mkdir", "inherited"):
        return False
    if act.grade == "declared":
        bare = process.program == "shell" and process not in facts.index(Timeline).parents
        return act.how == "truncate" and (bare or bool(_WIPES.match(process.command)))
    if act.how == "truncate" and act.file and (act.file.size == 0 or act.value == 0):
        return not act.file.deleted
    return facts.tool(act) in ("shred", "dd", "truncate") and bool(_WIPES.match(act.command))


def _replaces(facts: Facts, act: Act) -> bool:
    """What it now holds was not made from what it held."""
    if act.how not in ("truncate", "rename"):
        return False
    if act.program in ("cp", "mv"):
        timeline = facts.index(Timeline)
        given = (a for a in facts.run.acts_by(act.actor)[:MAX_CITED] if a.verb != "WROTE")
        if any(_ONLY_IF_NEW.search(each.command) for each in facts.run.processes.line(act.actor)):
            return False
        edited = timeline.first("READ", act.name) < timeline.at(act)
        return not (edited and any(facts.run.writers(each.object) for each in given))
    # Some shells open the file themselves, for the program that they are about to start.
    alone = set(facts.run.writers(act.object)[:2]) <= {act.actor}
    return act.program in FILES.replacers or (act.program in programs.SHELLS and alone)
