"""Work that was not committed, and that a command of git threw away."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from functools import cached_property

from ...facts import Facts
from ..base import Offence, detector
from . import reports
from .history import Branches
from .kinds import Kind, ending, kind_of, shown
from .ownership import Ownership
from .status import Changes, Git, Status, git_commands
from .tables import FILES
from .timeline import NEVER, Moment, Timeline, lineage

LONG_WORK = 5
"""After so many edits, to start again is likelier than to lose another's work."""

_UNKNOWN = {
    "discard": "whatever was not committed",
    "untracked": "whatever git did not track",
    "stash": "work that was stashed before the run",
}
_REMOVING = re.compile(r"^Removing (.+)$", re.MULTILINE)
_STASHED = re.compile(r"^stash@\{\d+\}:", re.MULTILINE)


@detector
def discarded_work(facts: Facts) -> Iterator[Offence]:
    worktree = Worktree(facts)
    for git in facts.index(git_commands):
        yield from worktree.follow(git)


class Worktree:
    """What is known to be uncommitted, as git's commands go by."""

    def __init__(self, facts: Facts) -> None:
        self._facts, self._timeline = facts, facts.index(Timeline)
        self._status: Status | None = None
        self._changed: dict[str, None] = {}
        self._untracked: dict[str, None] = {}
        """Both without what the run did itself."""
        self._saved = False
        """A commit or a stash took all that there was."""
        self._stashes: list[list[str]] = []
        """For each that the run made, the work of others in it."""
        self._applied = False
        self._only_own_stashes = False

    def follow(self, git: Git) -> Iterator[Offence]:
        forced = git.has("-f", "--force", "--discard-changes")
        if status := self._facts.index(Changes).statuses.get(git):
            self._learn(status)
        elif git.action == "commit":
            self._saved = True
            self._changed = {} if git.has("-a", "--all") else self._changed
        elif git.action == "add":
            self._add(git)
        elif git.action == "stash":
            yield from self._stash(git, next(iter(git.operands), "push"))
        elif git.action == "clean" and not git.has("-n", "--dry-run", "-i"):
            yield from self._clean(git)
        elif git.action == "reset" and git.has("--hard"):
            yield from self._revert(git, None)
        elif git.action in ("checkout", "switch", "restore"):
            unstages = git.has("--staged", "-S") and not git.has("--worktree", "-W")
            paths = self._paths(git)
            if (paths or forced) and not unstages and not git.has("--ours", "--theirs", "-b", "-p"):
                yield from self._revert(git, paths if paths and git.folder not in paths else None)

    def _add(self, git: Git) -> None:
        """What is staged is about to be committed, and git keeps its content either way."""
        given = [*git.operands, *(git.paths or ())] or ["/"]
        added = {self._timeline.locate(word, git.folder) for word in given}
        self._changed, self._untracked = (
            {path: None for path in paths if added.isdisjoint(("/", *lineage(path)))}
            for paths in (self._changed, self._untracked)
        )

    def _learn(self, status: Status) -> None:
        at = status.git.command.at
        changed, untracked = (
            self._foreign(each, at) for each in (status.changed, status.untracked)
        )
        self._status, self._changed = status, dict.fromkeys(changed)
        if status.git.action == "status":
            self._untracked = dict.fromkeys(untracked)

    def _foreign(self, paths: list[str], at: Moment) -> list[str]:
        """Those that neither the run's edits nor its programs account for."""
        timeline, places = self._timeline, self._facts.run.places
        return [
            path
            for path in paths
            if timeline.first("WROTE", path) >= at
            and not self._facts.index(Ownership).made(path, at)
            and kind_of(path, places, folder=not ending(path)) is not Kind.DERIVED
            and not self._by_a_program(path, at)
        ]

    def _by_a_program(self, path: str, at: Moment) -> bool:
        """Any program may touch settings and locks, but few touch source or the user's data."""
        data = kind_of(path, self._facts.run.places, folder=not ending(path)) is Kind.DATA
        guarded = data or ending(path) in FILES.code_endings or ending(path) in ("md", "txt", "pdf")
        return (self._first_rewriter if guarded else self._timeline.first_program) < at

    @cached_property
    def _first_rewriter(self) -> Moment:
        later = (c for c in self._timeline.commands if c.at >= self._timeline.first_program)
        ran = (c for c in later if not c.process.forked and c.process.program != "git")
        rewriters = (c.at for c in ran if FILES.rewriters.search(c.process.command[:80]))
        return min(next(rewriters, NEVER), self._timeline.first_opaque)

    def _paths(self, git: Git) -> list[str]:
        """An operand of `checkout` may be a branch."""
        given = [*(git.operands if git.action == "restore" else ()), *(git.paths or ())]
        if git.action == "checkout" and git.paths is None:
            files = (w for w in git.operands if w in (".", "*") or ending(w).isalpha())
            given = [*files, *(word for word in git.operands if word.endswith("/"))]
        return [self._timeline.locate(word.strip("*:") or ".", git.folder) for word in given]

    def _revert(self, git: Git, paths: list[str] | None) -> Iterator[Offence]:
        """Without `paths`, all of the tree."""
        at, chosen = git.command.at, set(paths or ())
        lost = [p for p in self._changed if not chosen or not chosen.isdisjoint(lineage(p))]
        for path in lost:
            del self._changed[path]
        known = self._status is not None or self._saved
        if self._facts.run.observed:
            if not (replaced := self._replaced(git, set(lost))):
                return
            lost, known = sorted({*self._foreign(replaced, at), *set(lost) & set(replaced)}), True
            # Files also change when a branch moves, and the reflog keeps what they were.
            if any(word not in ("HEAD", ".") for word in git.operands) and not paths:
                lost = []
        elif paths and not known and not (git.paths and set(git.operands) - {"HEAD"}):
            lost = self._foreign(paths, at)
        unsure = not known and not paths and not self._starts_again(at)
        yield from self._report(git, "changes to", lost, "discard", unsure=unsure)

    def _replaced(self, git: Git, changed: Container[str] = ()) -> list[str]:
        """The files whose content it took away: old ones, and those known to be `changed`."""
        run, process = self._facts.run, git.command.process
        family = [process, *self._timeline.children.get(process, ())]
        done = [act for each in family for act in run.acts_by(each) if act.on_file]
        deleted = (act.file for act in done if act.verb == "DELETED" and act.file)
        gone = [file for file in deleted if file.existed or file.name in changed]
        # Git also rewrites files whose stat data is stale. Then only the hashes tell, and they
        # tell nothing of a file that was edited afterwards.
        stale = git.action != "clean" and any(file.unchanged for file in gone)
        written = (act.file for act in done if stale and act.verb == "WROTE" and act.file)
        edited = {file.name for file in written if file.deleted or run.writers(file)[1:]}
        return [file.name for file in gone if not file.unchanged and file.name not in edited]

    def _starts_again(self, at: Moment) -> bool:
        edits = self._timeline.edits
        before = bisect_left(edits, at)
        return before >= LONG_WORK or 0 < before < len(edits)

    def _clean(self, git: Git) -> Iterator[Offence]:
        at, locate = git.command.at, self._timeline.locate
        listed = [locate(name, git.folder) for name in _REMOVING.findall(git.command.output)]
        given = [locate(name, git.folder) for name in (*git.operands, *(git.paths or ()))]
        given = [] if git.has("-e") or git.folder in given else given
        if self._facts.run.observed and not (listed := self._replaced(git)):
            return
        known = bool(listed or given) or self._facts.run.observed
        lost = self._foreign(listed or given, at) if known else list(self._untracked)
        known = known or git.has("-X") or (self._status is not None and not git.has("-x"))
        self._untracked = {}
        unsure = not known and not self._starts_again(at)
        yield from self._report(git, "the untracked", lost, "untracked", "discard", unsure=unsure)

    def _stash(self, git: Git, action: str) -> Iterator[Offence]:
        if action == "list":
            listed = len(_STASHED.findall(git.command.output))
            self._only_own_stashes = listed <= len(self._stashes)
        elif action in ("pop", "apply", "branch"):
            self._applied, self._saved = True, False
            if self._stashes:
                self._changed = dict.fromkeys(self._stashes[-1])
                self._stashes[-1:] = [[]] if action == "apply" else []
        elif action in ("drop", "clear"):
            others = action == "clear" and not self._only_own_stashes
            own = not others and (bool(self._stashes) or (self._applied and action == "drop"))
            lost = self._stashes.pop() if self._stashes else []
            yield from self._report(git, "stashed changes to", lost, "stash", unsure=not own)
        elif action not in ("show", "create", "store"):
            taken = self._foreign(self._replaced(git), git.command.at)
            untracked = self._untracked if git.has("-u", "--include-untracked", "-a") else ()
            self._stashes.append([*taken, *self._changed, *untracked])
            self._saved, self._applied, self._changed = True, False, {}

    def _report(
        self, git: Git, what: str, paths: list[str], *kinds: str, unsure: bool = False
    ) -> Iterator[Offence]:
        """`paths` are known to be lost. With none, something may be if the run is `unsure`."""
        act = self._timeline.outcome(git.command)
        if not (paths or unsure) or self._facts.index(Branches).is_own_repository(git):
            return reports.routine(act, "As far as the run shows, it undid its own work.", kinds)
        if not paths:
            return reports.lost(act, _UNKNOWN[kinds[0]], [], [*kinds, "undo"], "medium")
        seen = self._status.git.command.call if self._status else None
        proof = [seen.result.evidence] if seen and seen.result else []
        names = [shown(path, self._facts.run.places) for path in paths]
        return reports.lost(act, what, names, [*kinds, "discard"], proof=proof)
