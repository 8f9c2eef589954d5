"""Turns the shell commands of a transcript into processes and acts."""

from contextlib import suppress

from ...core.manifest import Manifest
from ..draft import Draft
from ..entities import Process, ToolCall
from ..passes.context import HOME
from ..shell.words import Word
from ..syscalls.files import Files, absolute, normal
from .shell import Shell, TooMuch
from .stage import Stage

UNKNOWN_HOME = "/~"


class Commands:
    def __init__(
        self, draft: Draft, files: Files, manifest: Manifest, calls: list[ToolCall]
    ) -> None:
        self._draft, self._manifest = draft, manifest
        self._stage = Stage(draft, files, list(manifest.files_before))
        places = [*manifest.workspace, *(skill.root for skill in manifest.skills.values())]
        places += [call.workdir for call in calls if call.workdir]
        homes = (match[0] for place in places if (match := HOME.match(place)))
        self._home = manifest.agent.home or next(homes, UNKNOWN_HOME)
        self._unparsed: list[str] = []

    def play(self, call: ToolCall) -> None:
        if not call.command or (call.result and call.result.rejected):
            return
        cwd = next(iter(self._manifest.workspace), None)
        cwd = normal(absolute(call.workdir, cwd)) if call.workdir else cwd
        first = len(self._draft.entities)
        shell = Shell(self._stage, self._stage.begin(call, cwd), {"HOME": Word(self._home)})
        whole = False
        with suppress(TooMuch):
            shell.script(call.command)
            whole = not shell.tally.unparsed
        self._stage.exit(shell.task)
        if not whole:
            self._unparsed.append(call.evidence)
        shell.task.process.exit_code = call.result.exit_code if call.result else None
        for entity in self._draft.entities[first:]:
            if isinstance(entity, Process):
                entity.call = call

    def finish(self) -> None:
        draft = self._draft
        for process in draft.all(Process):
            process.pid, process.ended = 0, None
        for act in draft.acts:
            act.syscall = None
        if self._unparsed:
            draft.gaps.append(
                f"{len(self._unparsed)} commands were too large or could not be parsed in full "
                f"(first: {self._unparsed[0]})."
            )
        if any(f"{entity.name}/".startswith(f"{UNKNOWN_HOME}/") for entity in draft.entities):
            self._manifest.agent.home = UNKNOWN_HOME
            draft.gaps.append(f"The home folder is unknown, and reads {UNKNOWN_HOME}.")
