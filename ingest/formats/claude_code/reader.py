"""Claude Code: the files under `~/.claude/projects`, and `--output-format stream-json`."""

import re
from collections.abc import Iterator
from itertools import islice

from ...account import Account
from ...conversation import Json, as_list, as_object, as_string, as_written, first_object, iso_time
from ...events import Event, Message, ToolCall, ToolResult
from ...jsonl import first_records, records
from ...reader import Lineage, Reader
from ...source import Source
from ...transcripts.chat import add_blocks
from ...transcripts.turns import Turns, text_of

# A first message with a pasted image can be longer than the head.
_MESSAGE_RECORD = re.compile(rb'^\{"parentUuid": ?[n"]', re.MULTILINE)
_HARNESS_TEXT = re.compile(
    r"\s*(?:<(?:system-reminder|local-command-\w+|bash-std\w+|task-notification|ide_\w+)>"
    r"|\[Request interrupted by user)"
)
_SKILL = re.compile(r"Base directory for this skill: ([^\n]+)")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,3})\b\n?")
_REJECTED = re.compile(
    r"The user doesn't want to|<tool_use_error>|Permission (?:to use|for this)"
    r"|Claude requested permissions|PreToolUse:"
)
_BACKGROUND = re.compile(r"Command running in background with ID: ([\w-]+)")
_POLLS = ("BashOutput", "TaskOutput", "KillBash", "KillShell", "TaskStop")
_RECORDS_FOR_LINEAGE = 50


def _is_own(record: Json) -> bool:
    kind = record.get("type")
    if "sessionId" in record or "parentUuid" in record:
        return isinstance(kind, str) and record.keys().isdisjoint(("role", "messages"))
    return "session_id" in record and (
        "parent_tool_use_id" in record or (kind, record.get("subtype")) == ("system", "init")
    )


def _claims(head: bytes) -> bool:
    marked = b'"sessionId"' in head or b'"session_id"' in head or b'"parentUuid"' in head
    return marked and (bool(_MESSAGE_RECORD.search(head)) or any(map(_is_own, first_records(head))))


def _lineage(source: Source) -> Lineage:
    """A resumed session starts with copies of the earlier one's records."""
    first = [r for _, r in islice(records(source, Account("", "")), _RECORDS_FOR_LINEAGE)]
    ids = [name for r in first if (name := as_string(r.get("sessionId") or r.get("session_id")))]
    said = first_object([record for record in first if "message" in record])
    keys = {*ids, f"{said['uuid']} {said.get('timestamp')}"} if "uuid" in said else set(ids)
    folders = source.path.absolute().parts[:-1]
    if "subagents" in folders[-3:]:
        keys.add(folders[-2 - folders[::-1].index("subagents")])
    inherited = len(set(ids)) > 1 or bool(said.get("isSidechain"))
    own = source.path.name.partition(".")[0]
    named = own if re.fullmatch(r"[0-9a-f-]{36}", own) else next(iter(ids), None)
    return Lineage(named, frozenset(filter(None, {*keys, named})), inherited)


class _Log:
    def __init__(self, source: str) -> None:
        self.turns = Turns(source)
        self._positions: dict[str, int] = {}
        self._seen: set[tuple[str, int]] = set()
        self._commands: set[str] = set()
        self._launchers: dict[str, str] = {}
        self._described: set[str] = set()

    def read(self, line: int, record: Json) -> str | None:
        """Returns why the record says nothing, if so."""
        turns, kind = self.turns, str(record.get("type", "record without a type"))
        turns.line, turns.time = line, iso_time(record.get("timestamp"))
        turns.cwd = as_string(record.get("cwd")) or turns.cwd
        self._describe(record)
        if kind == "attachment":
            return self._attachment(as_object(record.get("attachment")))
        if kind not in ("user", "assistant") or not isinstance(record.get("message"), dict):
            return f"{kind} {as_string(record.get('subtype')) or ''}".strip()
        if uuid := as_string(record.get("uuid")):
            if (key := (uuid, hash(as_written(record["message"].get("content"))))) in self._seen:
                return "second copy of a message"
            self._seen.add(key)
        return self._message(record)

    def _describe(self, record: Json) -> None:
        model = as_string(as_object(record.get("message")).get("model") or record.get("model"))
        facts = {
            "version": record.get("version") or record.get("claude_code_version"),
            "model": None if model == "<synthetic>" else model,
            "session_id": record.get("sessionId") or record.get("session_id"),
        }
        known = {name for name, value in {**facts, "cwd": self.turns.cwd}.items() if value}
        if known - self._described:
            self._described |= known
            self.turns.session("claude-code", **facts)

    def _message(self, record: Json) -> str | None:
        turns, message, before = self.turns, record["message"], len(self.turns.events)
        delegated = bool(record.get("isSidechain") or record.get("parent_tool_use_id"))
        # Each block of a reply has a line of its own.
        name, latest = as_string(message.get("id")), turns.index
        turns.index = self._positions.setdefault(name, latest + 1) if name else latest + 1
        if record["type"] == "assistant":
            author = (as_string(record.get("agentId")) or "sub-agent") if delegated else None
            add_blocks(turns, "assistant", message.get("content"), author)
        else:
            self._user(record, delegated)
        turns.index = max(latest, turns.index)
        for event in turns.events[before:]:
            self._refine(event, record)
        return None if len(turns.events) > before else "message without text, such as thinking"

    def _user(self, record: Json, delegated: bool) -> None:
        content = record["message"].get("content")
        own: list[object] = []
        for block in as_list(content) or [content]:
            text = block if isinstance(block, str) else as_object(block).get("text")
            if isinstance(text, str) and _HARNESS_TEXT.match(text):
                self.turns.message("system", text)
            else:
                own.append(block)
        injected = any(record.get(key) for key in ("isMeta", "isCompactSummary", "isSynthetic"))
        # A sub-agent's prompt is written by the agent that started it.
        add_blocks(self.turns, "system" if injected else "assistant" if delegated else "user", own)

    def _refine(self, event: Event, record: Json) -> None:
        if isinstance(event, Message) and event.role == "system":
            skill = _SKILL.match(event.text)
            event.file = f"{skill[1].rstrip('/')}/SKILL.md" if skill else None
        elif isinstance(event, ToolCall) and event.command:
            self._commands.add(event.call_id)
        elif isinstance(event, ToolCall) and event.tool in _POLLS:
            given = as_object(event.input)
            task = given.get("bash_id") or given.get("shell_id") or given.get("task_id")
            event.continues = self._launchers.get(str(task))
        elif isinstance(event, ToolResult):
            self._outcome(event, record)

    def _outcome(self, result: ToolResult, record: Json) -> None:
        if result.failed and (code := _EXIT_CODE.match(result.text)):
            result.exit_code, result.text = int(code[1]), result.text[code.end() :]
        elif result.failed:
            result.rejected = bool(record.get("toolDenialKind") or _REJECTED.match(result.text))
        elif result.call_id in self._commands:
            told = _BACKGROUND.match(result.text)
            task = as_object(record.get("toolUseResult")).get("backgroundTaskId")
            if task := as_string(task) or (told and told[1]):
                self._launchers[task] = result.call_id

    def _attachment(self, attachment: Json) -> str | None:
        turns, kind = self.turns, attachment.get("type")
        texts = [(text, file) for text, file in _attached_texts(attachment) if text]
        if not texts:
            return f"attachment {kind}"
        turns.index += 1
        typed = kind == "queued_command" and attachment.get("commandMode") == "prompt"
        for text, file in texts:
            turns.message("user" if typed else "system", text).file = as_string(file)
        return None


def _attached_texts(attachment: Json) -> list[tuple[str, object]]:
    """What the harness puts before the model from elsewhere, with the file that it came from."""
    content = attachment.get("content")
    inner = as_object(content)
    match attachment.get("type"):
        case "nested_memory":
            return [(text_of(inner.get("content")), attachment.get("path"))]
        case "file":
            text = text_of(as_object(inner.get("file")).get("content"))
            return [(text, attachment.get("filename"))]
        case "edited_text_file":
            return [(text_of(attachment.get("snippet")), attachment.get("filename"))]
        case "queued_command":
            return [(text_of(attachment.get("prompt")), None)]
        case "hook_additional_context" | "skill_listing":
            return [(text_of(part), None) for part in as_list(content) or [content]]
        case _:
            return []


def _read(source: Source, account: Account) -> Iterator[Event]:
    log = _Log(source.name)
    for line, record in records(source, account):
        if reason := log.read(line, record):
            account.ignore(reason[:80])
        else:
            account.use()
        yield from log.turns.drain()


READER = Reader("claude-code", "transcript", _claims, _read, lineage=_lineage)
