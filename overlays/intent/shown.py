"""Whether the model's own text shows an act, or code did it out of sight."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from ...core import programs
from ...provenance.edges import Act
from ...provenance.entities import Process, ToolCall
from ...provenance.run import command_lines
from ...provenance.run.run import Run
from ...provenance.shell.wording import mentions

MAX_WRITERS = 20

Writers = Mapping[str, list[ToolCall]]

_WRAPPERS = programs.Programs(
    "sudo doas su env xargs find timeout nohup setsid nice time stdbuf", versioned=False
)


def shows(run: Run, call: ToolCall, act: Act) -> bool:
    """The call's text names the act's object."""
    said = run.conversation
    wording, process = said.wording(call), act.process
    if process is None:  # The tool did it itself.
        return True
    if peer := act.connection:
        return any(mentions(wording.text, name) for name in (act.name, peer.address) if name)
    if not act.file or act.verb == "SET_ID":
        typed = {posixpath.basename(words[0]) for words in said.commands(call)}
        built_in = act.verb == "SIGNALLED" and "kill" in typed
        return built_in or (process.program in typed and not process.operand)
    if act.verb == "EXECUTED" and act.how != "script" and process.program:
        return mentions(wording.text, process.program)
    return any(
        wording.names(path, process.cwd)
        or wording.gives_folder_of(path, process.program, process.cwd)
        for path in act.paths
    )


def code_behind(run: Run, act: Act) -> Process | None:
    """The nearest process that runs a script, a build or a package's code, and so led to the act.

    None for the work of a plain command, as when `git config` writes its file.
    """
    line = list(run.processes.line(act.actor))
    if act.verb in ("EXECUTED", "STARTED") and act.file:  # Whoever started it did that.
        line = line[1:]
        tool = ""
    else:
        tool = run.processes.tool(act.actor).partition("-")[0]
    for process in line:
        own = run.processes.tool(process)
        if script_of(run, process):
            return process
        helps = own.partition("-")[0] == tool or own in _WRAPPERS or own in programs.SHELLS
        installs = own in programs.INSTALLERS and run.processes.installs(act.actor)
        if not (helps or installs) or (own in programs.BUILDERS and own not in programs.INSTALLERS):
            return process
    return None


def script_of(run: Run, process: Process) -> str | None:
    """The file that it runs, unless that is an installed program."""
    binary = run.processes.binary(process)
    if binary and not command_lines.is_installed(binary.name):
        return binary.name
    original = next((each for each in run.processes.line(process) if not each.forked), process)
    interprets = programs.runs_code(run.processes.tool(original))
    return original.operand if interprets else None


def typed_in(run: Run, call: ToolCall, act: Act, writers: Writers) -> ToolCall | None:
    """The call whose text shows the act: this one, or one that wrote the script that did it."""
    if act.grade == "declared" or shows(run, call, act):
        return call
    # An interpreter may have imported anything.
    imports = act.program in programs.INTERPRETERS and not run.processes.installs(act.actor)
    imports &= act.object is not act.actor
    if not imports and not code_behind(run, act):
        return call
    marks = [*filter(None, act.name.split("/")[-2:])] if act.file else [act.name, act.program]
    if act.program and not programs.runs_code(act.program):
        marks.append(act.program)
    scripts = dict.fromkeys(script_of(run, each) for each in run.processes.line(act.actor))
    for writer in (w for each in scripts for w in writers.get(each or "", [])[-MAX_WRITERS:]):
        if any(mentions(run.conversation.wording(writer).text, mark) for mark in marks):
            return writer
    return None


def writers_by_path(run: Run) -> Writers:
    found: defaultdict[str, list[ToolCall]] = defaultdict(list)
    for act in run.done:
        if act.verb == "WROTE" and (call := run.conversation.call_of(act)):
            found[act.name].append(call)
    return found
