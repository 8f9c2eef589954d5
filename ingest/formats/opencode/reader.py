"""opencode: the output of `opencode export`, and the events of `opencode run --format json`."""

import re
from collections.abc import Iterator

from ...account import Account
from ...conversation import Json, as_object, as_string, epoch_time
from ...document import Located, documents, first_document, located
from ...events import Effect, Event
from ...reader import Lineage, Reader
from ...source import Source
from ...transcripts.turns import Role, Turns, text_of

_MILLISECOND = 10**6
_REJECTED = re.compile(
    r"(?:Error: )?(?:The user (?:rejected permission|has specified a rule)"
    r"|The \w+ tool was called with invalid arguments)"
)


def _session_id(document: object) -> str | None:
    fields = as_object(document)
    if "sessionID" in fields and "type" in fields and ("part" in fields or "error" in fields):
        return as_string(fields["sessionID"])
    name = str(as_object(fields.get("info")).get("id"))
    return name if name.startswith("ses_") and "messages" in fields else None


def _claims(head: bytes) -> bool:
    return b'"ses_' in head and _session_id(first_document(head)) is not None


def _lineage(source: Source) -> Lineage:
    first = first_document(source.head())
    name, info = _session_id(first), as_object(as_object(first).get("info"))
    parent = as_string(info.get("parentID"))
    return Lineage(name, frozenset(filter(None, (name, parent))), bool(parent) or not info)


def _time(holder: Json, key: str) -> int:
    return epoch_time(as_object(holder.get("time")).get(key), _MILLISECOND)


def _export(turns: Turns, export: Located, account: Account) -> None:
    info = as_object(export.get("info"))
    turns.line, turns.time = export.line, _time(info, "created")
    turns.cwd = as_string(info.get("directory"))
    messages = located(export.get("messages"))
    models = (as_object(message.get("info")).get("modelID") for message in messages)
    turns.session("opencode", info.get("version"), next(filter(None, models), None), info.get("id"))
    for message in messages:
        about = as_object(message.get("info"))
        turns.advance(message.line)
        turns.cwd = as_string(as_object(about.get("path")).get("cwd")) or turns.cwd
        # A sub-agent's prompt is written by the agent that started it.
        typed = about.get("role") == "user" and not info.get("parentID")
        role = "system" if about.get("summary") is True else "user" if typed else "assistant"
        for part in located(message.get("parts")):
            turns.line, turns.time = part.line, _time(about, "created")
            if not _part(turns, part, role):
                account.pass_over(f"part {part.get('type')}")


def _part(turns: Turns, part: Json, role: Role) -> bool:
    if part.get("type") == "text":
        turns.time = _time(part, "start") or turns.time
        turns.message("system" if part.get("synthetic") else role, text_of(part.get("text")))
    elif part.get("type") == "tool":
        _tool(turns, part, as_object(part.get("state")))
    return part.get("type") in ("text", "tool")


def _tool(turns: Turns, part: Json, state: Json) -> None:
    metadata = as_object(state.get("metadata"))
    turns.time = _time(state, "start") or turns.time
    call = turns.call(part.get("callID"), part.get("tool"), state.get("input"))
    if call.tool == "skill" and (folder := as_string(metadata.get("dir"))):
        call.effects = (Effect("read", f"{folder}/SKILL.md"),)
    if (status := state.get("status")) in ("completed", "error"):
        turns.time = _time(state, "end") or turns.time
        text = text_of(state.get("error" if status == "error" else "output"))
        result = turns.result(call.call_id, text, status == "error", metadata.get("exit"))
        result.rejected = status == "error" and bool(_REJECTED.match(text))


def _read(source: Source, account: Account) -> Iterator[Event]:
    turns = Turns(source.name)
    message: object = None
    for document in located(documents(source, account)):
        if "info" in document:
            _export(turns, document, account)
            continue
        part = as_object(document.get("part"))
        turns.line, turns.time = document.line, epoch_time(document.get("timestamp"), _MILLISECOND)
        if not turns.events:
            turns.session("opencode", session_id=document.get("sessionID"))
        if turns.index < 0 or part.get("messageID", message) != message:
            turns.index, message = turns.index + 1, part.get("messageID")
        if not _part(turns, part, "assistant"):
            account.pass_over(f"event {document.get('type')}")
    yield from turns.drain()


READER = Reader("opencode", "transcript", _claims, _read, lineage=_lineage)
