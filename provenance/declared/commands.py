"""Turns the commands and the code of a transcript's calls into processes and acts."""

from ...core import paths
from ...core.manifest import Manifest
from ...core.paths import UNKNOWN_HOME
from ...ingest.events import Script
from ..draft import Draft
from ..entities import Message, Process, ToolCall
from ..shell.holes import Holes
from ..shell.syntax import MAX_COMMAND_BYTES
from ..shell.words import Word
from ..syscalls.files import Files
from ..syscalls.tasks import Task
from .git import Remotes
from .interpreters import Interpreter, Player
from .kept_folder import KeptFolder
from .shell import Shell
from .stage import Stage, exit_code
from .state import TOO_LARGE, UNPARSED, Prompt, Scope, Tally, TooMuch
from .typed import Terminal, is_answer
from .written import Written


class Commands:
    def __init__(self, draft: Draft, files: Files, manifest: Manifest) -> None:
        self._draft, self._files, self._manifest = draft, files, manifest
        self._stage, self._remotes = Stage(draft, files, list(manifest.files_before)), Remotes()
        self._home = manifest.agent.home or UNKNOWN_HOME
        self._folders = KeptFolder(draft.all(Message), manifest.workspace)
        self._terminals: dict[ToolCall, Terminal] = {}
        self._unparsed: list[str] = []

    def play(self, call: ToolCall) -> None:
        if call.result and call.result.rejected:
            return
        if call.effects and not (call.result and call.result.failed and not call.scripts):
            self._keep_written(call)
        if call.continues and not call.scripts and call.continues in self._terminals:
            self._terminals[call] = self._terminals[call.continues]
        first, background = len(self._draft.entities), set[Process]()
        for script in call.scripts:
            if not script.rejected:
                background |= self._play(call, script).background
        answers = (each.result.time for each in (call, *call.polls) if each.result)
        ended = max(filter(None, (call.time, *answers)), default=None)
        for process in self._draft.entities[first:]:
            if isinstance(process, Process):
                if process.parent in background:
                    background.add(process)
                process.call, process.ended = call, None if process in background else ended

    def _keep_written(self, call: ToolCall) -> None:
        paths = [effect.target for effect in call.effects if effect.action == "write"]
        kept, spelling = self._stage.kept, self._files.spelling
        if not paths:
            return
        written, cwd = Written(call.input), next(iter(self._manifest.workspace), None)
        for path in paths:
            name = self._home + path[1:] if path.startswith("~/") else path
            if file := self._files.known(spelling.locate(name, call.workdir or cwd)):
                before = kept.get(file)
                text = written.text(path, before.text if before and before.known else None)
                kept[file] = Word(text) if text and len(text) <= MAX_COMMAND_BYTES else None

    def _play(self, call: ToolCall, script: Script) -> Tally:
        cwd, workdir = next(iter(self._manifest.workspace), None), script.workdir or call.workdir
        cwd = self._files.spelling.locate(workdir, cwd) if workdir else cwd
        tally = Tally()
        player = Player(self._stage, self._remotes, tally, Holes(script.text), _run_shell)
        task = self._stage.begin(call, self._folders.start(call, cwd), script)
        process, scope = task.process, self._environment()
        try:
            if script.language == "typed":
                self._type(call, player, task, script.text)
            else:
                Interpreter(player, task, scope).run(script.language, Word(script.text))
        except (TooMuch, RecursionError):
            tally.opaque = TOO_LARGE
        self._folders.end(call, cwd, task.cwd)
        self._stage.exit(task)
        self._stage.end()
        tally.hide(self._stage.unnamed.sent)
        self._stage.unnamed.sent = None
        process.exit_code = exit_code(call, script)
        if script.language != "typed":
            terminal = self._terminals.setdefault(call, Terminal())
            terminal.prompts = [tally.prompt] if tally.prompt else terminal.prompts
        if tally.opaque in (UNPARSED, TOO_LARGE):
            self._unparsed.append(call.evidence)
        call.opaque = call.opaque or tally.opaque
        return tally

    def _environment(self) -> Scope:
        variables = {name: Word(value) for name, value in paths.variables(self._home).items()}
        return Scope(variables, set(variables))

    def _type(self, call: ToolCall, player: Player, task: Task, text: str) -> None:
        # One call may both start a shell and type into it.
        asked = (self._terminals.get(each) for each in (call.continues, call) if each)
        terminal = next(filter(None, asked), None)
        if terminal is None and not is_answer(text):
            player.tally.hide("types into a program whose start is not in the log")
            unseen = Terminal([Prompt("shell", "shell", task.cwd, self._environment())])
            unseen.type(player, task, text)
        elif terminal:
            self._terminals[call] = terminal
            terminal.type(player, task, text)

    def finish(self) -> None:
        draft = self._draft
        for process in draft.all(Process):
            process.pid = 0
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


def _run_shell(player: Player, task: Task, scope: Scope, text: str) -> None:
    Shell(player, task, scope).script(text)
