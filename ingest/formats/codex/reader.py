"""codex rollouts: the transcripts under `~/.codex/sessions`."""

import re
from collections.abc import Iterator

from ...account import Account
from ...conversation import Json, as_object, as_string, iso_time, text_parts
from ...events import Event, Message, Session, ToolCall, ToolResult
from ...jsonl import first_records, records
from ...reader import Lineage, Reader
from ...source import Source
from .calls import request
from .messages import Copies, Role, message_parts
from .outputs import outcome

_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
# The first record holds the base instructions, and can be longer than the head.
_FIRST_RECORD = re.compile(rb'\s*\{[^{]{0,200}"type": ?"session_meta", ?"payload": ?\{')
_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}
_SCREEN_ROLES: dict[str, Role] = {
    "user_message": "user",
    "agent_message": "assistant",
    "UserMessage": "user",
    "AgentMessage": "assistant",
}


def _is_bare_header(record: Json) -> bool:
    """Early versions wrote this header, and then items with no envelope."""
    return "type" not in record and {"id", "timestamp", "instructions"} <= record.keys()


def _claims(head: bytes) -> bool:
    return bool(_FIRST_RECORD.match(head)) or any(
        _is_bare_header(record)
        or (record.get("type") in _ENVELOPES and isinstance(record.get("payload"), dict))
        for record in first_records(head)
    )


class _Rollout:
    """Turns records into events, one at a time."""

    def __init__(self, source: str, account: Account) -> None:
        self._source = source
        self._account = account
        self._line = 0
        self._time = 0
        self._index = -1
        self._cwd: str | None = None
        self._last_call = ""
        self._launchers: dict[str, str] = {}
        self._polls: set[str] = set()
        self._copies = Copies()

    def read(self, line: int, record: Json) -> list[Event]:
        self._line, self._time = line, iso_time(record.get("timestamp"))
        kind = as_string(record.get("type"))
        if _is_bare_header(record):
            return self._session(record)
        if kind is None:
            return self._ignore("record without a type")
        if "payload" not in record and kind not in _ENVELOPES:
            return self._item(record)
        payload = record.get("payload")
        if kind in _ENVELOPES and not isinstance(payload, dict):
            self._account.reject(line, f"the payload of this {kind} is not an object")
            return []
        return self._payload(kind, as_object(record["payload"]))

    def _payload(self, kind: str, payload: Json) -> list[Event]:
        match kind:
            case "session_meta" | "turn_context":
                return self._session(payload)
            case "response_item":
                return self._item(payload)
            case "event_msg":
                return self._screen_event(payload)
            case _:
                return self._ignore(kind)

    def _ignore(self, reason: str) -> list[Event]:
        self._account.ignore(reason[:80])
        return []

    def _next_index(self) -> int:
        self._account.use()
        self._index += 1
        return self._index

    def _session(self, payload: Json) -> list[Event]:
        self._account.use()
        self._cwd = as_string(payload.get("cwd")) or self._cwd
        session = Session(
            source=self._source,
            line=self._line,
            time=self._time,
            harness="codex",
            version=as_string(payload.get("cli_version")),
            model=as_string(payload.get("model")),
            cwd=self._cwd,
            session_id=as_string(payload.get("id") or payload.get("session_id")),
        )
        return [session]

    def _item(self, item: Json) -> list[Event]:
        kind = as_string(item.get("type")) or "without a type"
        if kind == "message":
            role = _ROLES.get(str(item.get("role")), "system")
            return self._message(role, item.get("content"), "response_item")
        if kind == "agent_message":
            author = as_string(item.get("author"))
            return self._message("assistant", item.get("content"), "response_item", author)
        if kind.endswith("_call"):
            return [self._call(item)]
        if kind.endswith("_output") or kind == "tool_result":
            return [self._result(item)]
        return self._ignore(f"response_item {kind}")

    def _screen_event(self, payload: Json) -> list[Event]:
        kind = str(payload.get("type"))
        if kind in _SCREEN_ROLES:
            return self._message(_SCREEN_ROLES[kind], payload.get("message"), "event_msg")
        item = as_object(payload.get("item"))
        if kind == "item_completed" and (role := _SCREEN_ROLES.get(str(item.get("type")))):
            return self._message(role, item.get("content"), kind)
        return self._ignore(f"event_msg {kind}")

    def _message(
        self, role: Role, content: object, record_kind: str, author: str | None = None
    ) -> list[Event]:
        parts = message_parts(role, text_parts(content), self._cwd)
        parts = [part for part in parts if not self._copies.repeats(part, record_kind)]
        if not parts:
            return self._ignore("second copy of a message")
        index = self._next_index()
        return [
            Message(
                source=self._source,
                line=self._line,
                time=self._time,
                index=index,
                role=part.role,
                text=part.text,
                file=part.file,
                author=author,
            )
            for part in parts
        ]

    def _call(self, item: Json) -> ToolCall:
        asked = request(item, self._cwd)
        self._last_call = as_string(item.get("call_id") or item.get("id")) or f"line-{self._line}"
        if asked.session:
            self._polls.add(self._last_call)
        return ToolCall(
            source=self._source,
            line=self._line,
            time=self._time,
            index=self._next_index(),
            call_id=self._last_call,
            tool=asked.tool,
            input=asked.input,
            command=asked.command,
            workdir=asked.workdir,
            effects=asked.effects,
            continues=self._launchers.get(asked.session or ""),
        )

    def _result(self, item: Json) -> ToolResult:
        call_id = as_string(item.get("call_id")) or self._last_call
        result = outcome(item)
        # A poll prints the session's number again, but did not start it.
        if result.session and call_id not in self._polls:
            self._launchers[result.session] = call_id
        return ToolResult(
            source=self._source,
            line=self._line,
            time=self._time,
            index=self._next_index(),
            call_id=call_id,
            text=result.text,
            exit_code=result.exit_code,
            failed=result.failed,
            rejected=result.rejected,
        )


def _read(source: Source, account: Account) -> Iterator[Event]:
    rollout = _Rollout(source.name, account)
    for line, record in records(source, account):
        yield from rollout.read(line, record)


def _lineage(source: Source) -> Lineage:
    first = as_object(next((record for _, record in records(source, Account("", ""))), None))
    meta = as_object(first.get("payload")) or first
    spawn = as_object(as_object(as_object(meta.get("source")).get("subagent")).get("thread_spawn"))
    parent = as_string(meta.get("parent_thread_id") or spawn.get("parent_thread_id"))
    session = as_string(meta.get("id"))
    return Lineage(session, frozenset(filter(None, (session, parent))), inherited=bool(parent))


READER = Reader("codex", "transcript", _claims, _read, lineage=_lineage)
