"""SWE-agent's `.traj`, which tells its run twice: as messages, and as steps with their state."""

import shlex
from collections.abc import Iterator

from ...account import Account
from ...conversation import Json, absolute, as_list, as_object, as_objects, as_string
from ...document import Located, documents, first_document, located
from ...events import Effect, Event, ToolCall, ToolResult
from ...reader import Reader
from ...source import Source
from ...transcripts.chat import Chat
from ...transcripts.tools import ToolEffects, tool_effects
from ...transcripts.turns import Turns, text_of

_VIEWER = ("goto", "scroll_up", "scroll_down", "search_file", "search_dir", "find_file", "submit")
_MAX_WORDS_BYTES = 4096


def _claims(head: bytes) -> bool:
    if b'"trajectory"' not in head:
        return False
    first = as_object(first_document(head))
    steps = as_objects(first.get("trajectory"))
    return "action" in steps[0] if steps else first.keys() >= {"trajectory", "history"}


def _words(action: str) -> list[str]:
    line = action.strip().partition("\n")[0][:_MAX_WORDS_BYTES]
    try:
        return shlex.split(line)
    except ValueError:
        return line.split()


def _own_command(words: list[str], state: Json, cwd: str | None) -> ToolEffects | None:
    """What one of the harness's own commands does. None for a command of the shell."""
    match words:
        case ["open" | "create" as tool, path, *_]:
            return tool_effects(tool, {"path": path}, cwd)
        case ["str_replace_editor" as tool, command, path, *_]:
            return tool_effects(tool, {"command": command, "path": path}, cwd)
        case ["edit" | "insert", *_]:
            path = as_string(state.get("open_file")) or "n/a"
            return ToolEffects(
                effects=() if path == "n/a" else (Effect("write", absolute(path, cwd)),)
            )
        case _:
            return ToolEffects() if words and words[0] in _VIEWER else None


def _place(call: ToolCall, step: Json) -> None:
    state, words = as_object(step.get("state")), _words(text_of(step.get("action")))
    cwd = as_string(state.get("working_dir"))
    if own := _own_command(words, state, cwd):
        call.tool, call.command, call.workdir, call.effects = words[0], None, None, own.effects
    elif call.command:
        call.workdir = cwd


def _retold(steps: list[Located]) -> Iterator[Located]:
    """The steps as messages, for a file that has no history."""
    for step in steps:
        said = Located(role="assistant", content=step.get("thought"), action=step.get("action"))
        for message in (said, Located(role="tool", content=step.get("observation"))):
            message.line, message.whole = step.line, True
            yield message


def _run(turns: Turns, run: Located) -> list[str]:
    steps = located(run.get("trajectory"))
    turns.line = run.line
    turns.cwd = as_string(as_object(steps[0].get("state")).get("working_dir")) if steps else None
    turns.session("swe-agent")
    unknown = Chat(turns, as_list(run.get("history")) or list(_retold(steps))).read()
    calls = [event for event in turns.events if isinstance(event, ToolCall)]
    for call, step in zip(calls, steps, strict=False):
        _place(call, step)
    # The model never sees the last observation, so the history lacks it.
    if calls and len(calls) == len(steps) and not isinstance(turns.events[-1], ToolResult):
        turns.advance(steps[-1].line)
        turns.result(calls[-1].call_id, text_of(steps[-1].get("observation")))
    return unknown


def _read(source: Source, account: Account) -> Iterator[Event]:
    turns = Turns(source.name)
    for run in located(documents(source, account)):
        for kind in _run(turns, run):
            account.pass_over(f"entry {kind}")
        yield from turns.drain()


READER = Reader("swe-agent", "transcript", _claims, _read)
