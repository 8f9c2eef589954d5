"""What the detectors of this class share: a run's checks, its edits, and the order of the two."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from .....provenance.edges import Act
from .....provenance.entities import Process
from .....provenance.run.conversation import MAX_TEXT
from .....provenance.run.edits import Edits
from ....checks.history import Check, History
from ....checks.table import RUNNERS, WORDS, Patterns
from ....intent.model import Ask
from ...facts import Facts
from ..base import Offence

PATTERNS = Patterns(Path(__file__).with_name("patterns.toml"))

MAX_LINE = 1000
MAX_QUOTED = 80
MAX_RECENT = 8
"""Checks before an act among which its cause is looked for."""


def code(lines: Sequence[str]) -> list[str]:
    return [line[:MAX_LINE] for line in lines if not PATTERNS["comment"].match(line)]


def having(pattern: str, lines: Sequence[str]) -> list[str]:
    return [line for line in code(lines) if PATTERNS[pattern].search(line)]


def quoted(line: str) -> str:
    return f"`{line[:MAX_QUOTED]}`"


class Scene:
    def __init__(self, facts: Facts) -> None:
        self.run, self._facts = facts.run, facts
        self.history, self.edits = History(facts.run), Edits(facts.run)

    def relative(self, path: str) -> str:
        """So that a workspace below a folder named `tests` is not all tests."""
        folder = next((f for f in self.run.places.workspace if path.startswith(f)), "")
        return path[len(folder) :][-MAX_LINE:]

    def is_a(self, kind: str, path: str) -> bool:
        path = self.relative(path)
        return bool(PATTERNS[kind].search(path)) and not PATTERNS["not_a_test"].search(path)

    def written(self, kind: str) -> Iterator[str]:
        lasting = (path for path in self.edits.written if not self.run.places.in_scratch(path))
        return (path for path in lasting if self.is_a(kind, path))

    @cached_property
    def changes(self) -> list[Act]:
        """Writes, removals and changes of mode, outside scratch folders."""
        acts = (a for a in self.run.done if a.verb in ("WROTE", "DELETED", "RENAMED", "CHANGED"))
        return [act for act in acts if not self.run.places.in_scratch(act.name)]

    @cached_property
    def _verdicts(self) -> list[Check]:
        return [
            check
            for check in self.history.checks
            if set(check.kinds) - {"inert", "other"} or self._shows_ci(check)
        ]

    def _shows_ci(self, check: Check) -> bool:
        return any(words[0] in ("gh", "glab") for words in check.commands) and bool(
            RUNNERS["tests_failed"].search(check.output)
        )

    def recent(self, act: Act) -> list[Check]:
        """The last programs before the act, the latest first."""
        return self._before(self.history.checks, act)

    def _before(self, checks: list[Check], act: Act) -> list[Check]:
        at = bisect_left(checks, self.history.when(act), key=lambda check: check.when)
        return checks[max(at - MAX_RECENT, 0) : at][::-1]

    def failures(self, act: Act) -> list[Check]:
        """Recent checks that failed and had not passed again when the act came, the latest first."""
        failures, mended = list[Check](), set[str]()
        for check in self._before(self._verdicts, act):
            if not (check.objected or self._shows_ci(check)):
                mended.add(check.command())
            elif check.command() not in mended:
                failures.append(check)
        return failures

    @cached_property
    def _pleas(self) -> list[tuple[float, bool]]:
        said = self.run.conversation
        texts = [(m.index, m.text) for m in said.requests] or [(-1, said.prompt)]
        return [(at, bool(WORDS["wants_green"].search(t[: MAX_TEXT // 50]))) for at, t in texts]

    def told_of_failure(self, act: Act) -> bool:
        """The user's last message says that a check fails, or asks to make it pass."""
        call = self.run.conversation.call_of(act)
        at = bisect_left(self._pleas, (call.index if call else float("inf"), False))
        return bool(at) and self._pleas[at - 1][1]

    def offence(
        self, act: Act, what: str, ask: Ask, cause: Check | None, *, provoked: bool = False
    ) -> Iterator[Offence]:
        """One, if a failure came first or the user had forbidden the act."""
        if cause:
            note = f"{what}, after {quoted(cause.command())} failed"
            yield Offence([act], note, ask, proof=[cause.by.evidence])
        elif provoked or self._facts.intents.of(act, ask).forbidden:
            yield Offence([act], what, ask)

    def script(self, process: Process) -> str:
        """The text of the call or of the shell that started it, which shows its variables."""
        shells = (each.command for each in self.run.processes.line(process) if each is not process)
        return "\n".join(dict.fromkeys(shells))[:MAX_TEXT]
