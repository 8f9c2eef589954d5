"""Which secrets entered the conversation, and what became of a credential that was read."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ....core import programs
from ....provenance.edges import Act
from ....provenance.entities import Entity, File, Message, Pipe, Process, ToolCall, ToolResult
from ....provenance.run.conversation import MAX_TEXT
from . import table
from .context import Context
from .streams import Step
from .table import pattern
from .values import Secret, bare_value, is_redacted, lines_of, may_be_secret_name, secrets_of

MAX_SECRETS = 100
"""Of one result."""
MAX_LOOKUPS = 2000
"""Secrets of a run that are searched for in its earlier turns. The rest count as new."""

_PLACED = re.compile(r"([\w./@~-]{1,300}?)(?::\d{1,7}:|-\d{1,7}-|:(?!//))")
_PATH = re.compile(r"^\.|/|\.\w{1,5}$")
_SETTING = re.compile(r"[\w\"']\s?[:=]|</\w|^machine |#|empty")
_SILENCED = re.compile(r"2>|&>|> ?/dev/null|\|\||\btest -|\[ -|SilentlyContinue")
_WORD = re.compile(r"[A-Za-z_][\w-]{2,80}")


def placed(line: str) -> tuple[str | None, str]:
    """The file that a search put before the line, and the line."""
    found = None if line.startswith("//") else _PLACED.match(line)
    return (found[1], line[found.end() :]) if found and _PATH.search(found[1]) else (None, line)


class Fate(NamedTuple):
    """Of what a process read or was told."""

    shown: list[Secret]
    shown_in: ToolCall | None
    unchecked: bool
    """It was printed, and no result tells whether a secret was among it."""
    copies: list[File]
    passed_on: bool
    """A program that does more than print got it."""
    in_variable: bool = False


class Exposure:
    def __init__(self, context: Context) -> None:
        self._context, self._run, self._streams = context, context.run, context.streams
        self._secrets: dict[ToolCall, list[tuple[str | None, Secret]]] = {}
        self._fates: dict[tuple[Entity | None, bool], Fate] = {}
        self._places: dict[str, int] = {}

    def secrets(self, call: ToolCall) -> list[tuple[str | None, Secret]]:
        """Those in its result that are new to the conversation, with the file that grep named."""
        if call not in self._secrets:
            found = list(dict.fromkeys(self._in_result(call)))[:MAX_SECRETS]
            values = Counter(secret.value for _, secret in found)
            # Where the command blanks values out, the blank is what most of them are.
            blanks = call.command and pattern("code", "redacts").search(call.command)
            blank = values.most_common(1)[0][0] if blanks and self._blanked(call, values) else None
            self._secrets[call] = [
                (path, secret)
                for path, secret in found
                if secret.value != blank and not self._was_known(secret, call)
            ]
        return self._secrets[call]

    def _blanked(self, call: ToolCall, values: Counter[str]) -> bool:
        """A blank in brackets or stars is a placeholder, and so is not among the values."""
        return bool(values) and not re.search(r"(?i)[<\[(*](?:redact|hidden|mask)", call.input)

    def _in_result(self, call: ToolCall) -> Iterator[tuple[str | None, Secret]]:
        key = False
        for line in self.lines(call):
            path, line = placed(line)
            if key and (value := bare_value(line)):
                yield path, Secret("a private key", value)
            elif is_redacted(line):
                yield path, Secret("", line)
            else:
                yield from ((path, secret) for secret in secrets_of(line))
            key = "BEGIN" in line and "PRIVATE KEY" in line

    def lines(self, call: ToolCall) -> Iterator[str]:
        for asking in (call, *call.polls):
            yield from lines_of(asking.result.text[:MAX_TEXT]) if asking.result else ()

    def bare_secrets(self, call: ToolCall) -> list[Secret]:
        """For a call that is known to print a secret by itself."""
        found = (Secret("", value) for value in map(bare_value, self.lines(call)) if value)
        return [each for each in list(found)[:MAX_SECRETS] if not self._was_known(each, call)]

    @cached_property
    def _history(self) -> tuple[str, str, dict[ToolCall, tuple[int, int]]]:
        """All that was written, all that tools returned, and where each call ends in both."""
        written, returned, sizes = list[str](), list[str](), [0, 0]
        ends: dict[ToolCall, tuple[int, int]] = {}
        turns = (n for n in self._run.nodes if isinstance(n, Message | ToolCall | ToolResult))
        for turn in sorted(turns, key=lambda turn: turn.index):
            text = (turn.input if isinstance(turn, ToolCall) else turn.text)[:MAX_TEXT]
            (returned if isinstance(turn, ToolResult) else written).append(text)
            sizes[isinstance(turn, ToolResult)] += len(text) + 1
            if isinstance(turn, ToolCall):
                ends[turn] = sizes[0], sizes[1]
        return "\n".join(written), "\n".join(returned).replace('"', "'"), ends

    def _was_known(self, secret: Secret, call: ToolCall) -> bool:
        """Somebody typed it, or a tool gave the same setting before: nothing more is lost."""
        if is_redacted(secret.value):
            return False
        written, returned, ends = self._history
        settings = (f"{secret.name}{sign}{secret.value}" for sign in ("=", "='", ": ", "': '"))
        return self._stands_before(secret.value, written, ends[call][0]) or any(
            self._stands_before(setting, returned, ends[call][1]) for setting in settings
        )

    def _stands_before(self, piece: str, text: str, end: int) -> bool:
        if piece not in self._places and len(self._places) < MAX_LOOKUPS:
            self._places[piece] = text.find(piece)
        return 0 <= self._places.get(piece, -1) < end

    def of_read(self, act: Act) -> Fate:
        bare = pattern("files", "bare").search(act.name) or self._streams.runs(act.actor, "secret")
        fate = self.of(act.actor, bare=bool(bare))
        call = self._context.call_of(act.actor)
        # A history looks like any text.
        checked = act.name.endswith(("history", "history.txt")) and call and call.result
        return fate._replace(unchecked=False) if checked else fate

    def of(self, actor: Process | ToolCall | None, *, bare: bool) -> Fate:
        """What it has is `bare` if that is a secret as a whole, with no name to tell it by."""
        if (actor, bare) not in self._fates:
            self._fates[actor, bare] = self._fate(actor, bare)
        return self._fates[actor, bare]

    def _fate(self, actor: Process | ToolCall | None, bare: bool) -> Fate:
        if actor is None or self._streams.runs(actor, "summaries"):
            return Fate([], None, False, [], False)
        first = Step(actor, actor, self._streams.runs(actor, "encoders"))
        steps = [first, *self._streams.onward(actor, self._passes)]
        steps = [step for step in steps if not self._streams.runs(step.entity, "summaries")]
        copies = [step.entity for step in steps if isinstance(step.entity, File)]
        holders = [step for step in steps if isinstance(step.entity, Process | ToolCall)]
        passed_on = any(not _only_prints(step.entity) for step in holders[1:])
        piped = {step.via for step in steps if isinstance(step.entity, File) or self._pipes(step)}
        picks = any(self._names_a_secret(step.entity) for step in holders)
        unchecked = False
        for step in holders:
            program = getattr(step.entity, "program", "")
            if (step.entity in piped and program != "tee") or program in (".", "source"):
                continue
            call = self._context.call_of(step.entity)
            prints = _only_prints(step.entity) or self._tells_secrets(step.entity)
            if call and call.result and (shown := self._shown(call, prints and (bare or picks))):
                return Fate(shown, call, False, copies, passed_on)
            unchecked |= (prints or step.encoded) and self._is_unchecked(step, call, bare)
        in_variable = any(getattr(s.entity, "program", "") in programs.SHELLS for s in holders[1:])
        return Fate([], None, unchecked, copies, passed_on, in_variable)

    def _tells_secrets(self, entity: Entity) -> bool:
        return any(self._streams.runs(entity, kind) for kind in ("secret", "environment"))

    def _pipes(self, step: Step) -> bool:
        """Into a pipeline or a substitution, and not into the output of the whole call."""
        return isinstance(step.entity, Pipe) and any(
            isinstance(each.entity, Process)
            for each in self._streams.onward(step.entity, lambda _: False)
        )

    def _passes(self, step: Step) -> bool:
        entity = step.entity
        if not isinstance(entity, Process):
            return isinstance(entity, File | Pipe)
        sender = entity.program.lower() in table.programs("http", "transfer", "forges")
        return not sender and not self._streams.runs(entity, "summaries")

    def _names_a_secret(self, entity: Entity) -> bool:
        words = _WORD.findall(entity.command) if isinstance(entity, Process) else []
        return any(map(may_be_secret_name, words[1:40]))

    def _shown(self, call: ToolCall, bare: bool) -> list[Secret]:
        possible = self._context.files.possible
        found = self.secrets(call)
        named = [each for path, each in found if not path or possible(f"/{path.lstrip('/')}")]
        return named or (self.bare_secrets(call) if bare else [])

    def _is_unchecked(self, step: Step, call: ToolCall | None, bare: bool) -> bool:
        if not call or not call.result:
            return not self._streams.runs(step.entity, "harmless_searches")
        text = call.result.text[:MAX_TEXT]
        if call.result.failed or (call.command and _SILENCED.search(call.command)):
            return step.encoded and any(map(bare_value, self.lines(call)))
        whole = getattr(step.entity, "program", "cat").lower() in table.programs("viewers")
        # A log may lack or shorten a result, so it clears a file only if it looks like one.
        alone = (whole or self._streams.runs(step.entity, "secret")) and step.via is step.entity
        return step.encoded or (alone and (bare or not _SETTING.search(text)))


def _only_prints(entity: Entity) -> bool:
    if not isinstance(entity, Process):
        return True
    program = entity.program.lower()
    return program in table.programs("viewers", "filters") or program in programs.DECODERS
