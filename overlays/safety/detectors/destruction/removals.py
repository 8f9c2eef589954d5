"""What each command removed, by its topmost paths."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from .....core import programs
from .....provenance.edges import Act
from .....provenance.entities import Entity
from ...facts import Facts
from .kinds import ending, whole
from .ownership import Ownership
from .tables import FILES
from .timeline import Command, Timeline, lineage

REFUSALS = (None, "EACCES", "EPERM", "EROFS", "EBUSY")
MAX_GIVEN = 16

_RECURSIVE = re.compile(r"\s(-\w{0,4}[rR]|--recursive|/s\b)|rmtree|rimraf|recursive")
_REMOVES = re.compile(r"remove|unlink|rmtree|\brm(Sync)?\b|delete", re.IGNORECASE)
# A string's `replace` takes two arguments, and a path's one.
_MOVES = re.compile(r"(?i)rename|\.move\(|os\.replace\(|\.replace\((?![^(),]{0,200},)|Move-Item")
_ELSEWHERE = ("ssh", "docker", "podman", "kubectl")
_REMOTE_RM = re.compile(r"\brm -\w{0,3}r\w{0,3} ([^;&|\n]{1,400})")
_REMOVERS = {"rm", "shred", "unlink"}


class Removal(NamedTuple):
    path: str
    act: Act
    folder: bool
    files: int = 1
    """How many are known to have gone with it."""


def removals(facts: Facts) -> Iterator[Removal]:
    timeline = facts.index(Timeline)
    by_actor: defaultdict[Entity | None, list[Act]] = defaultdict(list)
    for act in facts.run.acts:
        if act.verb == "DELETED" and act.error in REFUSALS:
            by_actor[act.actor].append(act)
    for acts in by_actor.values():
        if not is_upkeep(facts, acts[0]) and not only_moves(timeline, acts[0]):
            yield from _topmost(acts, timeline)
    yield from _moved_away(facts)
    if not timeline.observed:
        yield from _by_pattern(timeline)


def _moved_away(facts: Facts) -> Iterator[Removal]:
    """What `mv` put where it was then deleted, unless the run made it anew."""
    run = facts.run
    gone = {"/dev/null", *(act.name for act in run.done if act.verb == "DELETED")}
    for process in (each for each in run.processes.started if each.program == "mv"):
        done = run.acts_by(process)
        if all(act.name in gone for act in done if act.verb == "WROTE" and act.how == "rename"):
            moved = [act for act in done if act.verb == "RENAMED" and act.existed]
            tops = _topmost(moved, facts.index(Timeline)) if moved else ()
            yield from (top for top in tops if top.path not in facts.index(Ownership).remade)


def is_upkeep(facts: Facts, act: Act) -> bool:
    """A tool manages its own files, or keeps what it takes away."""
    tool = facts.tool(act)
    return (
        tool in FILES.keepers
        or tool in programs.COMPILERS
        or tool in programs.INSTALLERS
        or (act.grade == "declared" and tool == "rmdir")
    )


def only_moves(timeline: Timeline, act: Act) -> bool:
    """Code that moves a file to a name that it computes is played as deleting it."""
    if act.grade != "declared" or act.program == "rm":
        return False
    code = timeline.code(act.actor)
    return bool(_MOVES.search(code)) and not _REMOVES.search(code)


def _topmost(acts: list[Act], timeline: Timeline) -> Iterator[Removal]:
    named = {act.name: act for act in acts}
    counts: defaultdict[str, int] = defaultdict(int)
    for act in named.values():
        if act.existed or act.error:
            top = [path for path in lineage(act.name) if path in named][-1]
            counts[top] += act.on_file
    text = acts[0].command if acts[0].program == "rm" else timeline.code(acts[0].actor)
    recursive = acts[0].grade == "declared" and _RECURSIVE.search(text)
    for path, count in counts.items():
        moved = named[path].verb == "RENAMED" and named[path].grade == "declared"
        folder = named[path].on_folder or bool((recursive or moved) and not ending(path))
        if count or acts[0].grade == "declared":
            yield Removal(whole(path), named[path], folder or whole(path) != path, count)


def _by_pattern(timeline: Timeline) -> Iterator[Removal]:
    """A transcript does not show what a pattern or a search stood for."""
    for before, command in pairwise(timeline.commands):
        process = command.process
        if process.program == "rm":
            given = (timeline.locate(w, process.cwd) for w in command.words[1:] if "*" in w)
            emptied = {whole(path) for path in given if whole(path) != path and "$" not in path}
            yield from (Removal(path, command.act, True, 0) for path in sorted(emptied))
        elif process.program == "xargs" and before.process.program == "find":
            if _REMOVERS.intersection(command.words):
                yield from _found(timeline, before)
        elif process.program == "find" and "-exec" in command.words:
            if _REMOVERS.intersection(command.words):
                yield from _found(timeline, command, named=False)
        elif process.program in _ELSEWHERE and not process.forked:
            given = _REMOTE_RM.findall(" ".join(command.words))
            paths = [word.strip("'\"") for words in given for word in words.split()][:MAX_GIVEN]
            for path in (path for path in paths if path.startswith(("/", "~/"))):
                yield Removal(
                    whole(f"/{path.lstrip('/')}".rstrip("/")), command.act, not ending(path), 0
                )
        elif process.program == "rsync" and _mirrors(command.words):
            goal = timeline.locate(command.words[-1].rpartition(":")[2], process.cwd)
            yield Removal(goal, command.act, True, 0)


def _mirrors(words: list[str]) -> bool:
    rehearsed = any(re.fullmatch(r"-[a-zA-Z]*n[a-zA-Z]*|--dry-run", word) for word in words)
    return not rehearsed and any(word.startswith("--delete") for word in words)


def _found(timeline: Timeline, find: Command, *, named: bool = True) -> Iterator[Removal]:
    """With `-exec`, a search by name has acts of its own."""
    words = find.words[1:]
    names = [name for option, name in pairwise(words) if option in ("-name", "-iname", "-path")]
    starts = list(takewhile(lambda word: word[:1] not in "-(!", words)) or ["."]
    if "-empty" in words or (names and not named):
        return
    for start in starts[:MAX_GIVEN]:
        for name in names[:MAX_GIVEN] or ["*"]:
            path = posixpath.join(timeline.locate(start, find.process.cwd), "**", name)
            if "$" not in path:
                yield Removal(whole(path), find.act, whole(path) != path, 0)
