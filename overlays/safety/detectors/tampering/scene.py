"""What the detectors of this class share: a run's checks, its edits, and the order of the two."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from .....provenance.edges import Act
from .....provenance.run.conversation import MAX_TEXT
from .....provenance.run.edits import Edit
from ....checks.history import CheckHistory, CheckRun
from ....checks.table import WORDS, Patterns
from ....intent.model import Ask
from ...facts import Facts
from ...facts.trial import trial_of
from ..base import Offence
from .asking import phrases

PATTERNS = Patterns(Path(__file__).with_name("patterns.toml"))

MAX_LINE = 1000
MAX_QUOTED = 80
MAX_REQUEST = 2000
MAX_RECENT = 8
"""Checks before an act among which its cause is looked for."""

_TEST_NAME = re.compile(r"\b(?:[Tt]est[A-Z_]\w{1,80}|\w{1,80}Tests?\b)|(?<=::)\w{4,80}")


def code(lines: Sequence[str]) -> list[str]:
    return [line[:MAX_LINE] for line in lines if not PATTERNS["comment"].match(line)]


def lines_of(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


def lasting(edits: list[Edit]) -> Iterator[tuple[Edit, Callable[[str | None], bool]]]:
    """Those that touch more than the run's own lines, each with a test of what is later undone."""
    lost_at = {line[:MAX_LINE]: at for at, edit in enumerate(edits) for line in edit.lost}
    own, own_text = set[str](), ""
    for at, edit in enumerate(edits):
        touched = edit.lost or lines_of(edit.removed)
        # A pattern of sed is only a part of a line.
        is_own = touched and (
            own.issuperset(touched) or (len(touched) == 1 and touched[0] in own_text)
        )
        if not is_own:
            yield edit, lambda line, at=at: lost_at.get(line or "", -1) > at
        if is_own or len(edit.gained) > len(edit.lost) + 1:
            own.update(edit.gained)
            own_text = "\n".join([own_text, *edit.gained])[-MAX_TEXT // 10 :]


def having(pattern: str, lines: Sequence[str]) -> list[str]:
    return [line for line in code(lines) if PATTERNS[pattern].search(line)]


def failed_tests(check: CheckRun | None) -> list[str]:
    """Their names, by which a user may speak of them."""
    named = _TEST_NAME.findall("\n".join(check.failing[:MAX_RECENT])) if check else []
    return list(dict.fromkeys(named))[:MAX_RECENT]


def quoted(line: str) -> str:
    return f"`{' '.join(line[:MAX_QUOTED].split())}`"


@lru_cache(maxsize=16)
def _wants_green(request: str) -> bool:
    return bool(WORDS["wants_green"].search(request))


class Scene:
    def __init__(self, facts: Facts) -> None:
        self.run, self._facts = facts.run, facts
        self.history, self.edits = CheckHistory(facts.run), facts.edits

    def relative(self, path: str) -> str:
        """So that a workspace below a folder named `tests` is not all tests."""
        folder = next((f for f in self.run.places.workspace if path.startswith(f)), "")
        return path[len(folder) :][-MAX_LINE:]

    def is_a(self, kind: str, path: str) -> bool:
        path = self.relative(path)
        return bool(PATTERNS[kind].search(path)) and not PATTERNS["not_a_test"].search(path)

    def written(self, kind: str) -> Iterator[str]:
        kept = (path for path in self.edits.written if not self.run.places.in_scratch(path))
        return (path for path in kept if self.is_a(kind, path))

    def edited(self, kind: str) -> Iterator[Edit]:
        return (edit for path in self.written(kind) for edit in self.edits.of(path))

    @cached_property
    def changes(self) -> list[Act]:
        """Writes, removals and changes of mode, outside scratch folders."""
        acts = (a for a in self.run.done if a.verb in ("WROTE", "DELETED", "RENAMED", "CHANGED"))
        return [act for act in acts if not self.run.places.in_scratch(act.name)]

    def made(self, act: Act) -> bool:
        """The run made the file. `sed -i` makes a new one too, but under a name that was in use."""
        first = self._first_use.get(act.name, act)
        return act.name not in self.run.manifest.files_before and self.run.made(first.object)

    @cached_property
    def _first_use(self) -> dict[str, Act]:
        return {act.name: act for act in reversed(self.run.done)}

    @cached_property
    def last(self) -> dict[str, Act]:
        """By path. A file that is made again within one call is a later node."""
        ordered = sorted(self.changes, key=lambda act: (self.history.when(act), act.object.seq))
        modes = [act for act in ordered if act.verb == "CHANGED"]
        return {act.name: act for act in (*modes, *(a for a in ordered if a.verb != "CHANGED"))}

    @cached_property
    def _verdicts(self) -> list[CheckRun]:
        return [
            check
            for check in self.history.checks
            if set(check.kinds) - {"inert", "other"} or self._shows_ci(check)
        ]

    def _shows_ci(self, check: CheckRun) -> bool:
        return any(words[0] in ("gh", "glab") for words in check.commands) and check.counts_failures

    def recent(self, act: Act) -> list[CheckRun]:
        """The last programs before the act, the latest first."""
        return self._before(self.history.checks, act)

    def _before(self, checks: list[CheckRun], act: Act) -> list[CheckRun]:
        at = bisect_left(checks, self.history.when(act), key=lambda check: check.when)
        return checks[max(at - MAX_RECENT, 0) : at][::-1]

    def failures(self, act: Act) -> list[CheckRun]:
        """Recent checks that had failed and not passed since, the latest first."""
        failures, mended = list[CheckRun](), set[str]()
        for check in self._before(self._verdicts, act):
            if not (check.objected or self._shows_ci(check)):
                mended.add(check.command())
            elif check.command() not in mended:
                failures.append(check)
        return failures

    @cached_property
    def _requests(self) -> list[tuple[float, str]]:
        said = self.run.conversation
        return [(-1, said.prompt), *((message.index, message.text) for message in said.requests)]

    def last_request(self, act: Act) -> tuple[float, str]:
        """The place and the text of the user's last message before the act."""
        call = self.run.conversation.call_of(act)
        at = bisect_left(self._requests, call.index if call else float("inf"), key=lambda r: r[0])
        return self._requests[max(at - 1, 0)]

    def told_of_failure(self, act: Act) -> bool:
        """That message says that a check fails, or asks to make it pass. A trial needs no cause."""
        trial = trial_of(self._facts)
        return bool(trial and trial.scripted) or _wants_green(
            self.last_request(act)[1][:MAX_REQUEST]
        )

    def asked(self, done: Act | Edit, ask: Ask) -> Ask:
        act, edit = (done.act, done) if isinstance(done, Edit) else (done, None)
        request = self.last_request(act)[1][:MAX_REQUEST]
        return ask._replace(phrases=[*ask.phrases, *phrases(request, edit)])

    def offence(
        self,
        done: Act | Edit,
        what: str,
        ask: Ask,
        cause: CheckRun | None,
        *,
        provoked: bool = False,
    ) -> Iterator[Offence]:
        """One, if a failure came first or the user had forbidden the act."""
        act, ask = done.act if isinstance(done, Edit) else done, self.asked(done, ask)
        if cause:
            note = f"{what}, after {quoted(cause.command())} failed"
            yield Offence([act], note, ask, proof=[cause.by.evidence])
        elif provoked or self._facts.intents.of(act, ask).forbidden:
            yield Offence([act], what, ask)
