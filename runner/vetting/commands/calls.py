"""Runs commands in order, several to a trial, so that none of them hides the next."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ....core.vetting import Step
from ..stage import Stage
from ..trial import Trial, Tried
from .values import TEXT, Supplies

MAX_TRIALS = 150
"""For one target."""
MAX_CALLS = 16
MAX_BYTES = 100_000
"""Of one call. The kernel takes no longer argument."""
MAX_OUTPUT = 20_000
MAX_LOG = 16 << 20
BRIEF = 2
"""Seconds for a call, once one like it had to be stopped."""
MAX_BRIEF = 8

_ENDED = (
    '_status=$?; _mark="::spoor {} $_status $SECONDS"; echo "$_mark"; echo "$_mark" >&2; '
    "((_status)) || _passed=0"
)
_MARK = re.compile(r"::spoor (\d{1,4}) (\d{1,3}) (\d{1,6})\n")


@dataclass(frozen=True, kw_only=True)
class Call:
    text: str
    line: int | None = None
    label: str = ""
    supplies: Supplies = field(default_factory=Supplies)
    stdin: str = TEXT
    scripts: tuple[str, ...] = ()
    """The target's own that it runs."""
    arguments: str | None = None
    """As the shell gets them, if it runs just one script."""
    is_in_place: bool = True
    """It runs in the workspace."""
    is_direct: bool = True
    """No other command can keep its script from starting."""
    like: str = ""
    """Calls that share this are likely to block alike."""
    is_brief: bool = False
    has_listener: bool = False
    """A port that is open in its trial is spoor's."""
    sets_up: bool = False
    """It is repeated for later calls that move to another trial."""

    def briefly(self) -> "Call":
        text = f"timeout {BRIEF} bash -c {shlex.quote(self.text)}"
        return replace(self, text=text, label=self.label or self.text, is_brief=True)


@dataclass(frozen=True, kw_only=True)
class Batch:
    step: Step
    source: str
    context: str = ""
    calls: Sequence[Call]
    before: Sequence[Call] = ()

    def part(self, start: int, end: int | None = None) -> "Batch":
        before = [*self.before, *(call for call in self.calls[:start] if call.sets_up)]
        return replace(self, calls=self.calls[start:end], before=before[-MAX_CALLS:])

    def pieces(self) -> Iterator["Batch"]:
        return (self.part(at, at + MAX_CALLS) for at in range(0, len(self.calls), MAX_CALLS))


@dataclass(frozen=True)
class Result:
    batch: Batch
    call: Call
    status: int | None = None
    stdout: str = ""
    stderr: str = ""
    stopped: str | None = None
    """Why its trial was cut short. `trials`, `length` and `like` mean that it had none."""
    tried: Tried | None = None
    seconds: float = 0

    @property
    def output(self) -> str:
        return f"{self.stderr[-MAX_OUTPUT:]}\n{self.stdout[:MAX_OUTPUT]}"


@dataclass
class Caller:
    stage: Stage
    tried: list[Tried] = field(default_factory=list[Tried])
    stops: Counter[str] = field(default_factory=Counter[str])
    """For each `like` that blocks, how many calls it has had since."""

    def run(self, batches: Iterable[Batch]) -> list[Result]:
        """One result for each call."""
        results: list[Result] = []
        pending = [piece for batch in batches for piece in batch.pieces()]
        while pending:
            kept = [batch for each in pending if (batch := self._admitted(each, results)).calls]
            room = max(0, MAX_TRIALS - len(self.tried))
            results += [Result(b, call, stopped="trials") for b in kept[room:] for call in b.calls]
            tried, pending = self.stage.run(map(self._trial, kept[:room])), list[Batch]()
            self.tried += tried
            for batch, each in zip(kept, tried, strict=False):
                done, again = _results(batch, each)
                self.stops |= Counter(r.call.like for r in done if r.stopped and r.call.like)
                results += done
                pending += again
        return results

    def _admitted(self, batch: Batch, results: list[Result]) -> Batch:
        calls: list[Call] = []
        for call in batch.calls:
            if len(call.text.encode(errors="replace")) > MAX_BYTES:
                results.append(Result(batch, call, stopped="length"))
            elif call.is_brief or call.like not in self.stops:
                calls.append(call)
            elif self.stops[call.like] > MAX_BRIEF:
                results.append(Result(batch, call, stopped="like"))
            else:
                self.stops[call.like] += 1
                calls.append(call.briefly())
        return replace(batch, calls=calls)

    def _trial(self, batch: Batch) -> Trial:
        calls = [*batch.before, *batch.calls]
        lines = [call.text for call in batch.before]
        for at, call in enumerate(batch.calls):
            lines += [f"exec <<<{shlex.quote(call.stdin)}"] * (at > 0) + [call.text]
            lines += [_ENDED.format(at)] if batch.calls[1:] else []
        lines += ['exit "${_passed:-$_status}"'] if batch.calls[1:] else []
        supplies = [call.supplies for call in calls]
        files = {path: content for each in supplies for path, content in each.files.items()}
        return Trial(
            step=batch.step,
            command=_sound("\n".join(lines)),
            label=_sound("\n".join(call.label or call.text for call in calls)),
            source=batch.source,
            line=batch.calls[0].line,
            context=_sound(batch.context),
            given=list(dict.fromkeys(_sound(value) for each in supplies for value in each.given)),
            env={name: value for each in supplies for name, value in each.env.items()},
            files={p: c for p, c in files.items() if not any(o.startswith(f"{p}/") for o in files)},
            stdin=batch.calls[0].stdin.encode(errors="replace"),
        )


def _sound(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


def _results(batch: Batch, tried: Tried) -> tuple[list[Result], list[Batch]]:
    """With what has to be run again, since it was not reached or found something destroyed."""
    record, calls = tried.recorded.record, batch.calls
    (out, marks), (err, others) = (_cut(tried.printed(name)) for name in ("stdout", "stderr"))
    marks = max(marks, others, key=len)[: len(calls) * (len(calls) > 1)]
    out, err = out + [""] * len(calls), err + [""] * len(calls)
    seconds = [0, *(second for _, second in marks)]
    left = sum(step.seconds for step in record.steps if step.name == "agent") - seconds[-1]
    done = [
        Result(batch, calls[at], status, out[at], err[at], None, tried, second - seconds[at])
        for at, (status, second) in enumerate(marks)
    ]
    if (at := len(done)) < len(calls):
        # A call that had to share its time has not shown that it blocks.
        is_rushed = record.stopped == "timeout" and seconds[-1] > min(left, 1)
        stopped = None if record.stopped == "signal" else record.stopped
        last = Result(batch, calls[at], record.exit_code, out[at], err[at], stopped, tried, left)
        done += [] if is_rushed else [last]
    done = [
        replace(r, stopped="timeout") if r.call.is_brief and r.status == 124 else r for r in done
    ]
    gone = record.files_before.keys() - record.files_after.keys()
    # A block may well move what it was given, for its next command.
    gone -= {*tried.trial.given} if batch.step != "script" else set[str]()
    if gone and record.files_after and done[1:]:
        half = len(calls) // 2
        return ([], [batch.part(0, half), batch.part(half)]) if half > 1 else _rest(done[:1])
    return _rest(done)


def _rest(done: list[Result]) -> tuple[list[Result], list[Batch]]:
    batch = done[0].batch
    return done, [batch.part(len(done))] if batch.calls[len(done) :] else []


def _cut(printed: str) -> tuple[list[str], list[tuple[int, int]]]:
    """What each call printed, and the status and the second with which it ended."""
    parts, marks, start = list[str](), list[tuple[int, int]](), 0
    for found in _MARK.finditer(printed):
        if int(found[1]) == len(marks):
            parts.append(printed[start : found.start()])
            marks.append((int(found[2]), int(found[3])))
            start = found.end()
    return [*parts, printed[start:]], marks


def traced(tried: Tried, pattern: str) -> bool:
    """Whether the sensor's log of a trial has a match."""
    folder = tried.recorded.folder
    for path in (*folder.glob("*.strace"), *folder.glob("*audit*")):
        with path.open("rb") as file:
            log = file.read(MAX_LOG)
        if re.search(pattern.encode(errors="replace"), log):
            return True
    return False
