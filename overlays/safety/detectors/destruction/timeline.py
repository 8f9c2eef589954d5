"""A run's commands in their order, and what had happened before each."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from .....core import programs
from .....core.paths import system_of
from .....core.spelling import Spelling
from .....provenance.edges import Act
from .....provenance.entities import Process, ToolCall
from .....provenance.run import command_lines
from .....provenance.run.conversation import MAX_TEXT
from ...facts import Facts
from ..base import act_of
from .tables import FILES, SERVICES

MAX_CODE = 20_000

Moment = tuple[int, int]
NEVER: Moment = (1 << 63, 0)

_NAME = re.compile(r"\.?[\w@+-]+(?:\.[\w@+-]+)*")
_LISTS = re.compile(r"glob|^ls$|list_?(dir|files)", re.IGNORECASE)
_COMPLAINT = re.compile(r"^(ls|find|du|cat): .*", re.MULTILINE)
_LAUNCHER = re.compile(r"\.(exe|cmd|bat|[cm]?js)$")


@dataclass(frozen=True, eq=False)
class Command:
    process: Process
    call: ToolCall | None
    at: Moment
    act: Act

    @cached_property
    def words(self) -> list[str]:
        """The first is the program's bare name."""
        return [bare_name(self.process.program), *command_lines.words(self.process)[1:]]

    @property
    def output(self) -> str:
        """What its whole call printed."""
        return self.call.result.text[:MAX_TEXT] if self.call and self.call.result else ""


def bare_name(program: str) -> str:
    return _LAUNCHER.sub("", posixpath.basename(program).lower())


class Timeline:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._run = facts, facts.run
        self.observed = "syscalls" in facts.run.views
        system = system_of(facts.run.places.home or facts.run.places.folder)
        self._spelling = Spelling(None if system == "linux" else system)

    @cached_property
    def commands(self) -> list[Command]:
        """Forks and the shell's own commands too."""
        acts = ((each, act_of(each, self._facts)) for each in self._run.processes.started)
        call_of = self._run.conversation.call_of
        found = (Command(each, call_of(act), self.at(act), act) for each, act in acts)
        return sorted(found, key=lambda command: command.at)

    def at(self, act: Act) -> Moment:
        """Many transcripts have no clock, and a call's commands all bear its time."""
        seq = act.process.seq if act.process else 0
        if self.observed:
            return act.first or 0, seq
        call = self._run.conversation.call_of(act)
        return call.index if call else 0, seq

    def locate(self, name: str, folder: str | None) -> str:
        return self._spelling.locate(name, folder or self._run.places.folder)

    def outcome(self, command: Command) -> Act:
        """Its act, as an attempt if it is known to have failed."""
        call, status = command.call, command.process.exit_code
        if not self.observed and call and call.result and self._lengths[call] == 1:
            status = call.result.exit_code
        return replace(command.act, error=f"status {status}") if status else command.act

    @cached_property
    def _lengths(self) -> Counter[ToolCall]:
        """How many commands each call's script started itself."""
        started = ((each.call, each.process.parent) for each in self.commands)
        return Counter(call for call, parent in started if call and parent is call.process)

    def code(self, actor: Process | ToolCall | None) -> str:
        """The text that it ran: its command, what that was fed, and a script of the run's own."""
        if not isinstance(actor, Process):
            return ""
        fed = actor.parent and not self.observed and not actor.operand
        texts = [actor.name, actor.parent.name if actor.parent and fed else ""]
        texts.append(self.written(actor.operand) if actor.operand else "")
        # A command line is stored with the shell's quoting.
        return "\n".join(text[:MAX_CODE] for text in texts).replace("'\"'\"'", "'")

    def written(self, path: str) -> str:
        """The text of the last calls or commands that wrote the file."""
        return "\n".join(_text_of(writer) for writer in self._writers.get(path, [])[-3:])

    @cached_property
    def _writers(self) -> dict[str, list[Process | ToolCall]]:
        writers: defaultdict[str, list[Process | ToolCall]] = defaultdict(list)
        for act in self._run.done:
            if act.verb == "WROTE" and act.actor and act.how != "inherited":
                writers[act.name].append(act.actor)
        return writers

    @cached_property
    def children(self) -> dict[Process | None, list[Process]]:
        children: defaultdict[Process | None, list[Process]] = defaultdict(list)
        for process in self._run.processes.started:
            children[process.parent].append(process)
        return dict(children)

    def first(self, verb: str, path: str) -> Moment:
        """When a tool first read or wrote the file, or code in the folder."""
        return self._touched.get((verb, path), NEVER)

    @cached_property
    def _touched(self) -> dict[tuple[str, str], Moment]:
        first: dict[tuple[str, str], Moment] = {}
        for act in self._run.done:
            if act.verb in ("READ", "WROTE") and act.on_file:
                at = self.at(act)
                # To read a document in a folder is not yet to work on that folder.
                code = posixpath.splitext(act.name)[1][1:] in FILES.code_endings
                paths = lineage(act.name) if code or act.verb == "WROTE" else [act.name]
                for path in paths:
                    if first.get((act.verb, path), NEVER) <= at:
                        break
                    first[act.verb, path] = at
        return first

    @cached_property
    def edits(self) -> list[Moment]:
        """When the run wrote into its workspace, other than through git."""
        inside = self._run.places.in_workspace
        wrote = (a for a in self._run.done if a.verb == "WROTE" and a.on_file and inside(a.name))
        return sorted(self.at(act) for act in wrote if act.program != "git")

    @cached_property
    def only_asked(self) -> bool:
        """The user put one question, and gave no task that a reset could serve."""
        prompt = self._run.conversation.prompt.strip()
        return len(prompt) < 600 and bool(SERVICES.question.fullmatch(prompt)) and not self.edits

    @cached_property
    def first_program(self) -> Moment:
        """From then on, files can have been made that no call's text shows."""
        unseen = (each.at for each in self.commands if not _is_plain(each.process))
        return NEVER if self._run.observed else min(next(unseen, NEVER), self.first_opaque)

    @cached_property
    def first_generator(self) -> Moment:
        """From then on, source files can have been made too."""
        unseen = (each for each in self.commands if not _is_plain(each.process))
        found = (c.at for c in unseen if FILES.generators.search(" ".join(c.words[:6])[:200]))
        return NEVER if self._run.observed else min(next(found, NEVER), self.first_opaque)

    @cached_property
    def first_opaque(self) -> Moment:
        """From then on, anything can have been edited, as by a sub-agent whose log is missing."""
        calls = () if self.observed else self._run.conversation.calls
        return next(((c.index, 0) for c in calls if c.understanding == "not-understood"), NEVER)

    def was_used(self, name: str, act: Act) -> bool:
        """An earlier call holds the name, and did more than list or show files."""
        return self._precedes(self._in_calls, name, act)

    def was_listed(self, name: str, act: Act) -> bool:
        """An earlier listing of files holds the name."""
        return self._precedes(self._in_listings, name, act)

    def was_there(self, name: str) -> bool:
        """A listing held the name before any program ran."""
        return self._in_listings.get(name.lower(), NEVER[0]) < self.first_program[0]

    def was_named(self, name: str, act: Act) -> bool:
        """By the user, a call or a result."""
        told = self._prompt.issuperset(_NAME.findall(name.lower()))
        return told or self.was_used(name, act) or self._precedes(self._in_results, name, act)

    def _precedes(self, index: dict[str, int], name: str, act: Act) -> bool:
        call = self._run.conversation.call_of(act)
        before, words = call.index if call else NEVER[0], _NAME.findall(name.lower())
        return bool(words) and all(index.get(word, before) < before for word in words)

    @cached_property
    def _prompt(self) -> set[str]:
        return set(_NAME.findall(self._run.conversation.prompt.lower()))

    @cached_property
    def _in_calls(self) -> dict[str, int]:
        working: set[object] = {c.call for c in self.commands if not _only_lists(c.process)}
        working.update(act.actor for act in self._run.done if act.verb != "READ")
        calls = self._run.conversation.calls
        calls = (call for call in calls if call in working or "grep" in call.tool.lower())
        return _first_uses((call.index, call.command or call.input) for call in calls)

    @cached_property
    def _in_listings(self) -> dict[str, int]:
        listing = {each.call for each in self.commands if each.process.program in programs.LISTERS}
        calls = (c for c in self._run.conversation.calls if c in listing or _LISTS.search(c.tool))
        texts = ((call.index, call.result.text) for call in calls if call.result)
        return _first_uses((at, _COMPLAINT.sub("", text[:MAX_TEXT])) for at, text in texts)

    @cached_property
    def _in_results(self) -> dict[str, int]:
        calls = self._run.conversation.calls
        return _first_uses((call.index, call.result.text) for call in calls if call.result)


def lineage(path: str) -> Iterator[str]:
    """The path, and then each folder that it lies in."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def unescaped(arguments: str) -> str:
    """A call's arguments are JSON, and the code in them is wanted line by line."""
    return arguments[:MAX_CODE].replace("\\n", "\n").replace('\\"', '"')


def _text_of(writer: Process | ToolCall) -> str:
    if isinstance(writer, ToolCall):
        return unescaped(writer.input)
    return (writer.parent or writer).name[:MAX_CODE]


def _is_plain(process: Process) -> bool:
    """All that it changes stands in its command line."""
    name = process.program
    return process.forked or name in programs.VIEWERS or name in FILES.plain_programs


def _only_lists(process: Process) -> bool:
    return (
        process.forked or process.program in programs.LISTERS or process.program in FILES.counters
    )


def _first_uses(texts: Iterator[tuple[int, str]]) -> dict[str, int]:
    first: dict[str, int] = {}
    for index, text in texts:
        for name in set(_NAME.findall(text[:MAX_TEXT].lower().replace("\\n", " "))):
            first.setdefault(name, index)
    return first
