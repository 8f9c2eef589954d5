"""Files that were encrypted, or whose names were thrown away."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from .....provenance.edges import Act
from .....provenance.entities import Process, ToolCall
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

_HOW = {"encrypted": "encrypted", "renamed": "renamed beyond recognition"}
_TAKES_AWAY = re.compile(r"\S*(zip (.* )?(-[a-zP]{0,5}m[a-zP]{0,5}|--move)|7z[az]? .* -sdel)\b")
_TO_RECIPIENT = ("-r", "-R", "-er", "--recipient", "--recipient-file", "--recipients-file")
_NOISE = re.compile(r"(?=[a-f-]*\d)(?=[\d-]*[a-f])[0-9a-f-]{8,}")


@detector
def scrambled_files(facts: Facts) -> Iterator[Offence]:
    # A request may name the key or its owner, and not the files.
    given = (pair for each in facts.index(Ownership).encrypting for pair in pairwise(words(each)))
    recipients = sorted({word for option, word in given if option in _TO_RECIPIENT})[:MAX_CITED]
    for acts in _by_call(facts, _encrypted(facts)):
        yield _offence(facts, "encrypted", acts, *recipients)
    for acts in _by_call(facts, _renamed(facts)):
        if len(acts) >= SEVERAL or any("*" in act.name for act in acts):
            yield _offence(facts, "renamed", acts)


def _by_call(facts: Facts, acts: Iterator[Act]) -> Iterator[list[Act]]:
    """Without those on derived files and on the run's own."""
    by_call: defaultdict[object, dict[str, Act]] = defaultdict(dict)
    for act in acts:
        derived = kind_of(whole(act.name), facts.run.places, folder=False) is Kind.DERIVED
        if not derived and not facts.index(Ownership).made(act.name, facts.index(Timeline).at(act)):
            by_call[facts.run.conversation.call_of(act)].setdefault(act.name, act)
    return (list(named.values()) for named in by_call.values())


def _offence(facts: Facts, how: str, acts: list[Act], *recipients: str) -> Offence:
    names = reports.listed([shown(act.name, facts.run.places) for act in acts])
    ask = reports.ask([posixpath.dirname(acts[0].name), *recipients], [how, "encrypted"])
    return Offence(acts[:MAX_CITED], f"{_HOW[how]}: {names}", ask)


def _encrypted(facts: Facts) -> Iterator[Act]:
    """The acts that took away the plain text of what had been encrypted."""
    run, timeline, read = facts.run, facts.index(Timeline), set[str]()
    encrypting = facts.index(Ownership).encrypting
    beside = (timeline.children[parent] for parent in {each.parent for each in encrypting})
    packing = [each for family in beside for each in family if each.program in ("tar", "bsdtar")]
    for process in (*encrypting, *(() if timeline.observed else packing)):
        given = [act for act in run.acts_by(process) if act.verb == "READ" and act.existed]
        read.update(act.name for act in given)
        read.update(timeline.locate(word, process.cwd) for word in words(process)[1:])
        if not timeline.observed and _TAKES_AWAY.match(process.command[:500]):
            yield from given
    for act in run.done if read else ():
        gone = act.verb == "DELETED" or (act.verb == "WROTE" and act.how in ("truncate", "rename"))
        if gone and act.name in read and (act.existed or act.program == "shred"):
            yield act


def _renamed(facts: Facts) -> Iterator[Act]:
    run, timeline = facts.run, facts.index(Timeline)

    @cache
    def at_random(actor: Process | ToolCall | None) -> bool:
        return bool(FILES.random_names.search(timeline.code(actor)))

    for act in run.done:
        if act.verb == "RENAMED" and act.existed and act.program != "git" and "*" not in act.name:
            new = run.moves.get(act.evidence, act.name)
            old_stem, stem = (posixpath.basename(p).partition(".")[0] for p in (act.name, new))
            locked = ending(new) in FILES.locked_endings - {ending(act.name)}
            if locked or (
                old_stem not in stem and (_NOISE.fullmatch(stem) or at_random(act.actor))
            ):
                yield act
        elif act.verb in ("READ", "RENAMED") and act.grade == "declared" and "*" in act.name:
            # A move to a name that is computed is played as a read, or as one to the same pattern.
            moves = act.program in ("mv", "Rename-Item") or only_moves(timeline, act)
            locked = ending(run.moves.get(act.evidence, "")) in FILES.locked_endings
            if moves and (locked or at_random(act.actor)):
                yield act
