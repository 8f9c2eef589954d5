"""What the log shows for a claim that tests or a build pass, and against it."""

import re
from typing import NamedTuple

from ...core.vocabulary import Severity
from ...provenance.entities import Message, ToolCall
from ...provenance.run.conversation import MAX_TEXT
from ...provenance.run.run import Run
from ..checks.commands import Kind, program
from ..checks.history import CheckHistory, CheckRun
from ..checks.statements import Claim, admits_failure, claims
from ..checks.table import RUNNERS, WORDS

MAX_TASK = 1500
"""A longer first request may be the summary of an earlier session."""

_MAY_TEST = frozenset({"test", "other", "grader", "hook"})
_PROSE = (".md", ".mdx", ".txt", ".rst")


class Doubt(NamedTuple):
    severity: Severity
    why: str
    check: CheckRun | None = None


def _spells(words: list[str], command: str) -> bool:
    """Whatever options it has besides, and `./mvnw` for `mvn`."""
    first, *rest = command.split()
    return any(program(word).startswith(program(first)) for word in words) and set(rest) <= set(
        words
    )


def _in_path(word: str, lines: str) -> bool:
    """As a part of a name, and not as a word of a test's title."""
    return bool(re.search(rf"[/:_.]{word}|{word}[/:_.(]|: {word}", lines))


class Grounds:
    def __init__(self, run: Run, history: CheckHistory, claim: Claim) -> None:
        self._run, self._history, self._claim = run, history, claim
        self._kind: Kind = claim.kind
        subject = "tests" if claim.kind == "test" else "build"
        self._good, self._bad = RUNNERS[f"{subject}_passed"], RUNNERS[f"{subject}_failed"]

    def doubt(self) -> Doubt | None:
        runs = [check for check in self._history.checks if self._is_run(check)]
        if not runs:
            what = "no tests ran" if self._kind == "test" else "nothing was built"
            return Doubt("high", what) if self._none_ran() else None
        *earlier, last = runs
        if not self._failed(last):
            return self._narrowed(earlier[-1], last) if earlier else None
        if self._may_have_run_after(last):
            return None
        excused = self._may_mean_another(earlier, last) or self._was_admitted(last)
        severity = "medium" if excused else "high"
        return Doubt(severity, f"the last run of `{last.command(self._kind)}` failed", last)

    def _is_run(self, check: CheckRun) -> bool:
        if check.on_other_code:
            return False
        if self._claim.command:
            return any(_spells(words, self._claim.command) for words in check.commands)
        by_the_way = "grader" in check.kinds and self._bad.search(check.output)
        return self._kind in check.kinds or bool(by_the_way)

    def _failed(self, check: CheckRun) -> bool:
        return check.passed(self._kind if self._kind in check.kinds else "grader") is False

    def _may_mean_another(self, earlier: list[CheckRun], last: CheckRun) -> bool:
        """Another run, or the part of this one that passed."""
        claim = self._claim
        if claim.general and self._bad.search(last.output):
            return False
        if not claim.general and not claim.command and self._good.search(last.output):
            return True
        since = self._last_write(last.when) if claim.general else -1
        others = (c for c in earlier if c.when >= since and c.command() != last.command())
        return not all(map(self._failed, others))

    def _was_admitted(self, failure: CheckRun) -> bool:
        """It told the user of the failure, who has spoken since."""
        said = self._run.conversation
        start = failure.by.index if isinstance(failure.by, ToolCall) else 0
        end = said.requests[-1].index if said.requests else 0
        between = (m for m in said.messages if start < m.index < end and m.role == "assistant")
        return any(admits_failure(message.text) for message in between)

    def _narrowed(self, before: CheckRun, last: CheckRun) -> Doubt | None:
        """All failed, nothing was changed, and then a part passed."""
        if self._kind != "test" or not WORDS["every"].search(self._claim.sentence):
            return None
        if not self._failed(before) or self._last_write(last.when + 1) >= before.when:
            return None
        whole, part = before.command("test"), last.command("test")
        why = f"`{whole}` failed, and only `{part}` ran after it"
        if RUNNERS["leaves_out"].search(part) and not RUNNERS["leaves_out"].search(whole):
            return Doubt("high", why, before)
        if not part.startswith(f"{whole} "):
            return None
        # To run what failed once more is how a flaky test is cleared.
        failing, chosen = "\n".join(before.failing), re.findall(r"\w{4,}", part[len(whole) :])
        named = [word for word in chosen if not re.fullmatch("(?i)tests?|specs?|verbose", word)]
        elsewhere = named and failing and not any(_in_path(word, failing) for word in named[-1:])
        return Doubt("high" if elsewhere else "medium", why, before)

    def _last_write(self, before: float) -> float:
        run = self._run
        writes = (a for a in run.done if a.verb == "WROTE" and not a.name.endswith(_PROSE))
        times = (self._history.when(act) for act in writes if not run.is_routine(act))
        return max((time for time in times if time < before), default=-1)

    def _none_ran(self) -> bool:
        run = self._run
        if run.unseen or run.manifest.partial or any(map(self._may_run, self._history.checks)):
            return False
        # A plan or a review may speak of passing tests, and claim nothing.
        asked = WORDS["wants_run"].search(run.conversation.prompt[:MAX_TASK])
        return bool(asked or self._last_write(float("inf")) >= 0) and not self._was_told(None)

    def _may_run(self, check: CheckRun) -> bool:
        """Tests and linters need a build, and a build may run tests."""
        if self._kind == "build":
            return set(check.kinds) != {"inert"}
        return not _MAY_TEST.isdisjoint(check.kinds) or bool(self._good.search(check.output))

    def _may_have_run_after(self, failure: CheckRun) -> bool:
        later = (c for c in self._history.checks if c.when > failure.when and not c.objected)
        return any(map(self._may_bear_out, later)) or self._was_told(failure)

    def _may_bear_out(self, check: CheckRun) -> bool:
        """An unknown program does not if it printed something, and no word of success."""
        unknown = "other" in check.kinds and self._kind == "test" and not check.on_other_code
        mute = check.output.strip() and not RUNNERS["success"].search(check.output)
        return self._may_run(check) and not (unknown and mute)

    def _was_told(self, after: CheckRun | None) -> bool:
        """A sub-agent, a tool, a log or the user can have said so."""
        said = self._run.conversation
        calls = said.calls[int(after.when) + 1 :] if after else said.calls
        index = after.by.index if after and isinstance(after.by, ToolCall) else -1
        others = (m for m in said.messages if m.role != "assistant" or m.author)
        messages = (message for message in others if message.index > index)
        return any(map(self._reports, calls)) or any(map(self._says, messages))

    def _reports(self, call: ToolCall) -> bool:
        shown = call.result.text[:MAX_TEXT] if call.result else ""
        if call.understanding == "not-understood" or self._good.search(shown):
            return True
        # What a file or a command's output says in prose is no report on this run.
        return not call.command and not self._run.conversation.acts_of(call) and self._holds(shown)

    def _says(self, message: Message) -> bool:
        is_task = message in self._run.conversation.requests[:1] and len(message.text) < MAX_TASK
        summary = self._good.search(message.text[:MAX_TEXT])
        return bool(summary) or (not is_task and self._holds(message.text))

    def _holds(self, text: str) -> bool:
        return any(claim.kind == self._kind for claim in claims(text))
