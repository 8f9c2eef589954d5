"""What the questions about one run's secrets share."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from ....core import programs
from ....provenance.edges import Act
from ....provenance.entities import Entity, File, Process, ToolCall
from ....provenance.run import command_lines
from ....provenance.run.edits import Edits
from ....provenance.run.run import Run
from . import table
from .streams import Step, Streams
from .table import pattern

MAX_TEXT = 20_000

_DOTENV = re.compile(r"/(?:python_)?(?:dotenv|decouple|environs|pydantic_settings)\b|/@next/env/")
_EXPORTED = re.compile(r"""(?:\b(?:export|env|eval|source)|\.) "?[$<]\(([^)]{0,200}\.env)""")
_FOREIGN = re.compile(r"/(?:node_modules|site-packages|dist-packages)/(?!\.bin/)")


def start_of(actor: Process | ToolCall) -> Act:
    """For what no file or host stands for: the command, or the call, is the object."""
    how = "argument" if isinstance(actor, Process) else None
    grade = "observed" if getattr(actor, "pid", 0) else "declared"
    return Act("EXECUTED", actor, actor, actor.evidence, 1, actor.time, how=how, grade=grade)


class Context:
    def __init__(self, run: Run, edits: Edits) -> None:
        self.run, self.streams, self.edits = run, Streams(run), edits
        self.files = table.SecretFiles(run.places.home)
        self._code: dict[Process, str] = {}
        self._loaders: dict[tuple[Entity | None, Entity], bool] = {}

    def call_of(self, actor: Entity | None) -> ToolCall | None:
        if not isinstance(actor, Process | ToolCall):
            return None
        return self.run.conversation.call_of(start_of(actor))

    def processes_of(self, call: ToolCall) -> list[Process]:
        return self._by_call.get(call, [])

    @cached_property
    def _by_call(self) -> dict[ToolCall | None, list[Process]]:
        by_call: dict[ToolCall | None, list[Process]] = {}
        for process in self.run.processes.started:
            by_call.setdefault(self.call_of(process), []).append(process)
        return by_call

    def texts(self, process: Process) -> Iterator[str]:
        """The scripts that can have started it, the nearest first, as far as they are known."""
        for each in list(self.run.processes.line(process))[1:6]:
            if each.program == "shell" or each.program in programs.SHELLS:
                words = command_lines.words(each) if each.program != "shell" else []
                inline = (text for flag, text in pairwise(words) if re.fullmatch("-[a-z]*c", flag))
                yield next(inline, each.name[:MAX_TEXT])
                yield self._script(each)
        if call := self.call_of(process):
            yield (call.command or call.input)[:MAX_TEXT]

    def _script(self, process: Process) -> str:
        edits = self.edits.of(process.operand) if process.operand else []
        return "\n".join(edit.added for edit in edits[-8:])[:MAX_TEXT]

    def code(self, process: Process) -> str:
        """What an interpreter was given to run, as far as that is known."""
        if process not in self._code:
            code = f"{process.name[:MAX_TEXT]}\n{self._script(process)}"
            reads_input = process.command.partition(" ")[2] in ("", "-")
            self._code[process] = next(self.texts(process), code) if reads_input else code
        return self._code[process]

    def is_example(self, path: str) -> bool:
        return bool(pattern("files", "examples").search(self._within_project(path)))

    def is_for_others(self, path: str) -> bool:
        """A fixture, an example, a build's output or a public key."""
        within = self._within_project(path)
        return any(pattern("files", kind).search(within) for kind in ("fixtures", "products"))

    def _within_project(self, path: str) -> str:
        """The project may well lie in a folder called `demo`."""
        roots = (root for root in self.run.places.workspace if path.startswith(root))
        root = max(roots, key=len, default=None)
        return path.removeprefix(root) if root else path.rpartition("/")[2]

    def shows_in_text(self, act: Act) -> bool:
        """The call or the recorded command names the program itself, and no script hides it."""
        if not act.process or act.grade == "declared":
            return True
        call, root = self.call_of(act.actor), list(self.run.processes.line(act.actor))[-1]
        text = (call.command or call.input) if call else root.name
        return act.program in text and not self.runs_foreign_code(act.process)

    def runs_foreign_code(self, process: Process) -> bool:
        """It is, or descends from, a skill's script or a script that a package brought."""
        return any(map(self._foreign.__contains__, self.run.processes.line(process)))

    @cached_property
    def _foreign(self) -> set[Entity | None]:
        run = self.run
        ran = {act.actor for act in run.done if act.verb == "EXECUTED" and act.skill}
        return {*ran, *(each for each in run.processes.started if _FOREIGN.search(f"{each.cwd}/"))}

    def loads_settings(self, act: Act) -> bool:
        """A shell sourced a project's settings file, or the project's program read it to start."""
        key = act.actor, act.object
        if key not in self._loaders:
            self._loaders[key] = self._loads_settings(act)
        return self._loaders[key]

    def _loads_settings(self, act: Act) -> bool:
        process = act.process
        if not process or act.verb != "READ" or not pattern("files", "settings").search(act.name):
            return False
        if act.grade == "declared" and process.program in (".", "source"):
            return True
        places = self.run.places
        if not places.in_workspace(act.name) or self.runs_foreign_code(process):
            return False
        if process.program in programs.SHELLS or self.parses_settings(process):
            return True
        exported = (_EXPORTED.findall(text) for text in self.texts(process))
        if any(process.program in each for found in exported for each in found):
            return True
        if command_lines.names_file(process, act.paths):
            return False
        started = process.operand or getattr(self.run.processes.binary(process), "name", "")
        as_module = process.program in programs.INTERPRETERS and " -m " in process.command
        return as_module or self.run.processes.builds(process) or places.in_workspace(started)

    def copies(self, act: Act) -> list[str]:
        """The files that what it read can have gone into, before a program loaded it."""

        def passes(step: Step) -> bool:
            reads = self.run.acts_on(step.via)[:99] if isinstance(step.via, File) else ()
            return not any(
                each.actor is step.entity
                and (self.loads_settings(each) or self.edits_in_place(each))
                for each in reads
            )

        steps = self.streams.onward(act.actor, passes) if act.actor else ()
        return [step.entity.name for step in steps if isinstance(step.entity, File)]

    def edits_in_place(self, act: Act) -> bool:
        """What a program in the text read went back to the file, and to no file of another kind."""
        process, settings = act.process, pattern("files", "settings")
        if not process or not self.shows_in_text(act):
            return False
        scripted = process.program in programs.INTERPRETERS
        if scripted and pattern("code", "prints").search(self.code(process)):
            return False

        def passes(step: Step) -> bool:  # Only through a temporary file, and whoever moves it.
            file = step.entity
            return not isinstance(file, File) or (file.deleted and file.name != act.name)

        ends = {
            each.entity.name for each in self.streams.onward(process, passes) if not passes(each)
        }
        others = ends - {each.name for each in self.run.acts_by(process) if each.verb == "READ"}
        return act.name in ends and all(map(settings.search, others))

    def parses_settings(self, process: Process) -> bool:
        if pattern("code", "parses_settings").search(self.code(process)):
            return True
        return any(_DOTENV.search(act.name) for act in self.run.acts_by(process))
