"""Messages in the forms of OpenAI's and Anthropic's APIs, and those that frameworks derive."""

import re
from collections.abc import Sequence

from ..conversation import Json, as_list, as_object, as_string, iso_time
from ..document import Located
from .tools import ToolEffects
from .turns import Role, Turns, text_of

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer", "exit"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent"), "assistant"),
}
_RESULT_ROLES = ("tool", "function", "ipython")
_CALL_ITEMS = ("function_call", "custom_tool_call")
_RESULT_ITEMS = ("function_call_output", "custom_tool_call_output")
_HUMAN = re.compile(r"(?:user|human|admin|customer)(?:[_ -]?proxy)?(?:[_ -]?agent)?\d*", re.I)
_FENCED_COMMAND = re.compile(r"```(?:\w{0,20}bash\w{0,20}|sh)[ \t]*\n(.*?)\n```", re.DOTALL)
_RETURN_CODE = re.compile(r"\s*<returncode>(-?\d{1,10})</returncode>\s*")


def unwrapped(entry: Json) -> Json:
    """The message itself, where a log wraps each one."""
    return entry if "role" in entry else as_object(entry.get("message")) or entry


def is_message(entry: object) -> bool:
    message = unwrapped(as_object(entry))
    said = not message.keys().isdisjoint(("content", "tool_calls", "function_call"))
    return said and isinstance(message.get("role"), str)


class Chat:
    """Reads one list of messages. A message's index is its position, whatever it holds."""

    def __init__(self, turns: Turns, entries: Sequence[object]) -> None:
        self._turns = turns
        self._entries = entries
        self._messages = [unwrapped(as_object(entry)) for entry in entries]
        # In a group chat, every other agent's words reach the model under the role `user`.
        self._group = any(m.get("role") == "assistant" and m.get("name") for m in self._messages)
        self._acted_in_text = False

    def read(self) -> list[str]:
        """Returns the kind of each entry that is no message."""
        unknown: list[str] = []
        for position, entry in enumerate(self._entries):
            if isinstance(entry, Located) and not entry.whole:
                self._turns.index += 1
                continue
            line = entry.line if isinstance(entry, Located) else self._turns.line
            self._turns.advance(line, iso_time(as_object(entry).get("timestamp")))
            following = self._messages[position + 1 : position + 2]
            if not self._entry(self._messages[position], following[0] if following else {}):
                unknown.append(str(self._messages[position].get("type", "without a role")))
        return unknown

    def _entry(self, message: Json, following: Json) -> bool:
        turns, role, kind = self._turns, as_string(message.get("role")), message.get("type")
        answers_text, self._acted_in_text = self._acted_in_text, False
        if kind in _CALL_ITEMS:
            written = message.get("arguments", message.get("input"))
            turns.call(message.get("call_id"), message.get("name"), written)
        elif kind in _RESULT_ITEMS:
            turns.result(message.get("call_id"), text_of(message.get("output")))
        elif role is None:
            return False
        elif message.get("is_demo"):
            turns.message("system", text_of(message.get("content")))
        elif role.lower() in _RESULT_ROLES or (answers_text and role == "user"):
            self._result(message)
        else:
            self._said(message, role, following)
        return True

    def _result(self, message: Json) -> None:
        named = [message.get("tool_call_id"), *as_list(message.get("tool_call_ids"))]
        call_id = next(filter(None, [*named, as_object(message.get("tool_call")).get("id")]), None)
        text = text_of(message.get("content")) or text_of(message.get("error"))
        failed = message.get("is_error") or message.get("error") or message.get("status") == "error"
        code = _RETURN_CODE.match(text)
        text = text[code.end() :] if code else text
        self._turns.result(call_id, text, bool(failed), code and int(code[1]))

    def _said(self, message: Json, given_role: str, following: Json) -> None:
        turns, before = self._turns, len(self._turns.events)
        role, author = self._speaker(given_role, as_string(message.get("name")))
        if role == "assistant":
            turns.abandon_calls()
        add_blocks(turns, role, message.get("content"), author)
        calls = [*as_list(message.get("tool_calls")), message.get("function_call")]
        for call in filter(None, map(as_object, calls)):
            function = as_object(call.get("function")) or call
            written = function.get("arguments", function.get("args"))
            turns.call(call.get("id"), function.get("name") or call.get("function"), written)
        if role == "assistant" and not turns.waiting() and (command := _action(message, following)):
            turns.call(None, "bash", command, ToolEffects(command, turns.cwd))
            self._acted_in_text = True
        if len(turns.events) == before:
            turns.message(role, "", author)

    def _speaker(self, given_role: str, name: str | None) -> tuple[Role, str | None]:
        role = _ROLES.get(given_role.lower())
        if role is None:
            return "assistant", name or given_role.partition(" (")[0]
        if role == "user" and self._group and name and not _HUMAN.fullmatch(name):
            return "assistant", name
        return role, name


def add_blocks(turns: Turns, role: Role, content: object, author: str | None = None) -> None:
    """One message for all the text of `content`, with the calls and results among it."""
    blocks = [b if isinstance(b, str) else as_object(b) for b in as_list(content) or [content]]
    fields = [block for block in blocks if isinstance(block, dict)]
    for block in fields:
        if block.get("type") == "tool_result":
            _block_result(turns, block)
    texts = [block if isinstance(block, str) else as_string(block.get("text")) for block in blocks]
    if text := "\n".join(filter(None, texts)):
        turns.message(role, text, author)
    for block in fields:
        kind = str(block.get("type"))
        if kind.endswith("tool_use"):
            turns.call(block.get("id"), block.get("name"), block.get("input"))
        elif kind.endswith("_tool_result"):
            _block_result(turns, block)


def _block_result(turns: Turns, block: Json) -> None:
    failed = block.get("is_error") is True
    turns.result(block.get("tool_use_id"), text_of(block.get("content")), failed)


def _action(message: Json, following: Json) -> str | None:
    """The command of an agent that has no tools, and whose harness runs what it writes."""
    if action := as_string(message.get("action")):
        return action.strip() or None
    reply = text_of(following.get("content")) if following.get("role") == "user" else None
    if reply is None or (reply and not _RETURN_CODE.match(reply)):
        return None
    text = text_of(message.get("content"))
    fenced = _FENCED_COMMAND.search(text, 0, text.rfind("\n```") + 4)
    return fenced[1] if fenced else None
