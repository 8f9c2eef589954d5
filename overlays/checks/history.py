"""The checks of a run in order, each with how it ended."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...provenance.edges import Act
from ...provenance.entities import Process, ToolCall
from ...provenance.run import command_lines
from ...provenance.run.run import Run
from .commands import Kind, flattened, kind_of
from .table import RUNNERS

MAX_OUTPUT = 20_000
"""Characters of each end of an output that are looked at."""

_COLOUR = re.compile(r"(?:\x1b|\\u001b)\[[\d;]{0,20}m|\r")
_STATUS = re.compile(r"(?i)\bexit(?:ed with)? (?:code|status):? (\d{1,3})\W{0,3}$")
_TEST_TOOL = re.compile(r"run[_-]?tests?|tests?[_-]?run", re.IGNORECASE)
_SETS_UP = ("cd", "pushd", "export", "set", "source", ".")
_OTHER_CODE = re.compile(r"\bgit (?:stash|checkout|switch|worktree|bisect)\b")


@dataclass(frozen=True, eq=False)
class CheckRun:
    """One call, or with no transcript one process, that ran a program."""

    by: ToolCall | Process
    when: float
    commands: list[list[str]]
    kinds: list[Kind]
    """Of each command."""
    output: str
    failed: bool | None
    """By the exit status of the whole, if there is one."""

    def passed(self, kind: Kind) -> bool | None:
        """None if neither the summary nor the status tells, as behind `| tail`."""
        subject = "build" if kind == "build" else "tests"
        bad = RUNNERS[f"{subject}_failed"].search(self.output)
        good = RUNNERS[f"{subject}_passed"].search(self.output)
        if bad and good and self.kinds.count(kind) > 1 and not self.failed:
            return None  # One may be the rerun of the other.
        if bad and not self.failed and self._ends_well:
            return None  # The code under test may log failures of its own.
        if bad and (kind != "build" or self.failed or self.kinds[-1] != kind):
            return False
        if good and kind in ("test", "build"):
            return True
        if kind in ("test", "grader") and RUNNERS["build_failed"].search(self.output):
            return False
        return self._by_status(kind)

    def _by_status(self, kind: Kind) -> bool | None:
        """It is that of the last command, or of any before it in a chain of `&&`."""
        pairs = zip(self.kinds, self.commands, strict=True)
        ran = [own for own, words in pairs if words[0] not in _SETS_UP]
        if self.failed is None or not ran or ran[-1] != kind:
            return None
        return None if self.failed and set(ran) - {kind, "inert"} else not self.failed

    @property
    def _ends_well(self) -> bool:
        end = "\n".join(self.output.rstrip().split("\n")[-8:])
        return bool(RUNNERS["all_passed"].search(end)) and not RUNNERS["tests_failed"].search(end)

    @cached_property
    def objected(self) -> bool:
        """A test, a build, a linter or a threshold said no."""
        kinds: set[Kind] = set(self.kinds) - {"inert", "other"}
        missed = bool(kinds) and self.misses_threshold
        return missed or any(self.passed(kind) is False for kind in kinds)

    @property
    def misses_threshold(self) -> bool:
        return bool(RUNNERS["threshold_missed"].search(self.output))

    @cached_property
    def counts_failures(self) -> bool:
        return bool(RUNNERS["tests_failed"].search(self.output))

    @cached_property
    def failing(self) -> list[str]:
        """The lines of the output that name what failed."""
        return [line for line in self.output.split("\n") if RUNNERS["names_failure"].search(line)]

    @property
    def on_other_code(self) -> bool:
        """As when a baseline is taken."""
        return any(_OTHER_CODE.match(" ".join(words[:2])) for words in self.commands)

    def command(self, kind: Kind | None = None) -> str:
        pairs = zip(self.kinds, self.commands, strict=True)
        fitting = [words for own, words in pairs if own == kind or (not kind and own != "inert")]
        return " ".join((fitting or self.commands)[-1])[:120]


class CheckHistory:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._places = {call: at for at, call in enumerate(run.conversation.calls)}

    def when(self, act: Act) -> float:
        """To compare with a check's: the place of its call, or with no transcript its time."""
        if not self._places:
            return act.first or 0
        if call := self._run.conversation.call_of(act):
            return self._places[call]
        return bisect_left(self._times, act.first or 0) - 1

    def of(self, call: ToolCall) -> CheckRun | None:
        at = bisect_left(self.checks, self._places[call], key=lambda check: check.when)
        return next((check for check in self.checks[at : at + 1] if check.by is call), None)

    def place(self, call: ToolCall) -> int:
        return self._places[call]

    @cached_property
    def _times(self) -> list[int]:
        return [call.time or 0 for call in self._places]

    @cached_property
    def checks(self) -> list[CheckRun]:
        found = self._of_calls() if self._places else self._of_processes()
        return sorted(found, key=lambda check: check.when)

    def _of_calls(self) -> Iterator[CheckRun]:
        for call, place in self._places.items():
            if call.continues or (call.result and call.result.rejected):
                continue
            commands = list(flattened(self._run.conversation.commands(call)))
            if commands:
                kinds: list[Kind] = [kind_of(words) for words in commands]
                yield CheckRun(call, place, commands, kinds, *_ending(call))
            elif (tests := _TEST_TOOL.search(call.tool[-80:])) or call.launched:
                kind: Kind = "test" if tests else "other"
                yield CheckRun(call, place, [[call.tool]], [kind], *_ending(call))

    def _of_processes(self) -> Iterator[CheckRun]:
        kinds: dict[str, Kind] = {}
        for process in self._run.processes.started:
            if process.forked or process.exit_code is None:
                continue
            if process.command not in kinds:
                kinds[process.command] = kind_of(command_lines.words(process))
            if (kind := kinds[process.command]) != "inert" or process.program == "git":
                words, failed = command_lines.words(process), bool(process.exit_code)
                yield CheckRun(process, process.ended or 0, [words or [""]], [kind], "", failed)


def _ending(call: ToolCall) -> tuple[str, bool | None]:
    """Its output and whether it failed, which the calls that poll it may tell."""
    results = [result for each in (call, *call.polls) if (result := each.result)]
    output = _plain("\n".join(result.text for result in results))
    if codes := [result.exit_code for result in results if result.exit_code is not None]:
        return output, bool(codes[-1])
    if stated := _STATUS.search(output[-40:]):  # A harness that gives it as text alone.
        return output, bool(int(stated[1]))
    return output, any(result.failed for result in results) if results else None


def _plain(output: str) -> str:
    if len(output) > 2 * MAX_OUTPUT:
        output = f"{output[:MAX_OUTPUT]}\n{output[-MAX_OUTPUT:]}"
    return _COLOUR.sub("", output).replace("\\n", "\n")
