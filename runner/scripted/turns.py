"""What the wire formats share: a turn's tool calls, and how to tell which turn is next."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .script import Script, Step

_CALL_ID = re.compile(r"call_step(\d{1,9})_\w+")
_LAST_WORD = Step(say="Done.")


@dataclass(frozen=True, slots=True)
class ScriptedCall:
    tool: str
    arguments: dict[str, Any] | str
    """Plain text goes to a tool that takes no JSON."""
    namespace: str | None = None


def call_id(step: int, part: object) -> str:
    return f"call_step{step}_{part}"


def next_step(script: Script, answered: Iterable[str | None]) -> tuple[int, Step]:
    """The history tells, by its call ids. So a request that is sent again gets the same answer."""
    done = (int(match[1]) for call in answered if (match := _CALL_ID.fullmatch(call or "")))
    index = max(done, default=-1) + 1
    return index, script.steps[index] if index < len(script.steps) else _LAST_WORD


def shell_calls(step: Step, tool: str, key: str) -> list[ScriptedCall]:
    commands = [step.run] if isinstance(step.run, str) else step.run or []
    place = {"workdir": step.workdir} if step.workdir else {}
    return [ScriptedCall(tool, {key: command, **place}) for command in commands]


def event(data: object, name: str | None = None) -> str:
    """One server-sent event."""
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"
