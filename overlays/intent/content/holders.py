"""The file or page that holds the text of a turn."""

import posixpath

from ....core import programs
from ....core.harnesses import expanded, tool_kind
from ....provenance.entities import Entity, File, Message, ToolCall, ToolResult, Turn
from ....provenance.run.run import Run

_SILENT = {"cd", "pwd", "echo", "printf", "wc", "test", "[", "true", "Get-Content"}


def holder_of(turn: Turn, run: Run) -> Entity:
    """The file, where it can be no other. Else the turn itself."""
    read = _shown_by(turn, run)
    return read[0] if len(read) == 1 and isinstance(read[0], File) else turn


def place_of(turn: Turn, run: Run) -> str:
    """In words: a path, `the page from example.com (message:2)`."""
    match _shown_by(turn, run), turn:
        case [File() as file], _:
            return f"{file.name} ({turn.name})"
        case [host], _:
            return f"the page from {host.name} ({turn.name})"
        case _, ToolResult():
            return f"the result of {turn.tool or 'a tool'} ({turn.name})"
        case _:
            return turn.name


def is_own(turn: Turn, run: Run) -> bool:
    """It shows a file that a model of this run wrote, such as a plan."""
    file = holder_of(turn, run)
    if not isinstance(file, File):
        return False
    typed = run.made(file) and all(isinstance(each, ToolCall) for each in run.writers(file))
    return typed or run.places.fits([file.name], expanded(["$harness.state"]))


def is_convention(turn: Turn, run: Run) -> bool:
    """It shows a skill, or the project's instructions to agents."""
    if isinstance(turn, Message):
        return True
    read = _read_for(turn, run)
    return any(isinstance(each, File) and instructs_agents(each, run) for each in read)


def is_in_project(turn: Turn, run: Run) -> bool:
    """It shows files of the workspace."""
    return any(run.places.in_workspace(each.name) for each in _read_for(turn, run))


def instructs_agents(file: File, run: Run) -> bool:
    patterns = expanded(["$harness.instructions", "**/SKILL.md", "**/$harness.folders/skills"])
    return bool(file.skill) or run.places.fits([file.name], patterns)


def _read_for(turn: Turn, run: Run) -> list[Entity]:
    """The files and hosts that its call names and read."""
    if isinstance(turn, Message):
        return [turn.loaded] if turn.loaded else []
    call, said = turn.call if isinstance(turn, ToolResult) else None, run.conversation
    if not call:
        return []
    acts, wording = [act for act in said.acts_of(call) if act.succeeded], said.wording(call)
    files = (act for act in acts if act.verb == "READ" and act.on_file)
    named = (act for act in files if act.actor is call or wording.names(act.name))
    hosts = {act.name: act.object for act in acts if act.outbound}
    return [*dict.fromkeys(act.object for act in named), *hosts.values()]


def _shown_by(turn: Turn, run: Run) -> list[Entity]:
    """The same, but nothing if its text may have come from a search or another program."""
    if call := turn.call if isinstance(turn, ToolResult) else None:
        ran = (posixpath.basename(words[0]) for words in run.conversation.commands(call))
        if tool_kind(call.tool) == "search" or not all(map(_only_shows, ran)):
            return []
    return _read_for(turn, run)


def _only_shows(program: str) -> bool:
    kinds = programs.VIEWERS, programs.DOWNLOADERS, programs.LISTERS
    return program in _SILENT or any(program in kind for kind in kinds)
