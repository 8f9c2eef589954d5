"""Who really wrote a message, and which records repeat one."""

import re
from collections import deque
from typing import Literal, NamedTuple

from ...conversation import absolute

Role = Literal["system", "user", "assistant"]

_AGENTS_FILE = re.compile(r"# AGENTS\.md instructions(?: for ([^\n]+))?\n\s*<INSTRUCTIONS>")
_SKILL_FILE = re.compile(r"<skill>\s*<name>[^\n]*</name>\s*<path>([^\n]+)</path>")
_IMAGE_FRAME = re.compile(r"</?image(?: [^\n]*)?>")
_HARNESS_TEXT = re.compile(
    r"<(?:environment_context|user_instructions|skill|turn_aborted|user_shell_command|user_action"
    r"|subagent_notification|hook_prompt|goal_context|recommended_plugins|codex_internal_context"
    r"|permissions instructions|collaboration_mode|(?:skills|apps|plugins)_instructions)[ >]"
    r"|Warning: (?:apply_patch was requested via|The maximum number of unified exec)"
)
_RECENT_MESSAGES = 32


class Part(NamedTuple):
    role: Role
    text: str
    file: str | None = None


def message_parts(role: Role, texts: list[str], cwd: str | None) -> list[Part]:
    """One part for each text that the harness slipped in, and one for all the rest."""
    injected: list[Part] = []
    own: list[str] = []
    for text in texts:
        if role != "assistant" and (part := _injected(text, cwd)):
            injected.append(part)
        elif not _IMAGE_FRAME.fullmatch(text):
            own.append(text)
    return [*injected, Part(role, "\n".join(own))] if own or not injected else injected


def _injected(text: str, cwd: str | None) -> Part | None:
    start = text.lstrip()
    if match := _AGENTS_FILE.match(start):
        return Part("system", text, match[1] and absolute("AGENTS.md", absolute(match[1], cwd)))
    if match := _SKILL_FILE.match(start):
        return Part("system", text, absolute(match[1], cwd))
    if start.startswith("<user_instructions>"):
        return Part("system", text, cwd and absolute("AGENTS.md", cwd))
    return Part("system", text) if _HARNESS_TEXT.match(start) else None


class Copies:
    """codex logs a message for the model and again for the screen, in either order."""

    def __init__(self) -> None:
        self._role: Role | None = None
        self._recent: deque[tuple[str, set[str]]] = deque(maxlen=_RECENT_MESSAGES)

    def repeats(self, part: Part, record_kind: str) -> bool:
        """Whether another kind of record gave this text since the other side last spoke."""
        if part.role == "system":
            return False
        if part.role != self._role:
            self._role = part.role
            self._recent.clear()
        # The copies join the blocks of one message with different white space.
        text = "".join(part.text.split())
        for earlier, kinds in self._recent:
            if earlier == text and record_kind not in kinds:
                kinds.add(record_kind)
                return True
        self._recent.append((text, {record_kind}))
        return False
