"""The Responses API, with the tools of codex."""

import json
import re

from pydantic import BaseModel

from .script import Script, Step
from .turns import ScriptedCall, call_id, event, next_step, shell_calls

WAIT_MILLISECONDS = 30_000

_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)


class Item(BaseModel):
    call_id: str | None = None
    output: object = None


class Request(BaseModel):
    input: list[Item] | str


def answer(script: Script, body: bytes) -> str:
    history = Request.model_validate_json(body).input
    items = [] if isinstance(history, str) else history
    index, step = next_step(script, (item.call_id for item in items))
    if waits := _waits(items):
        ids = [call_id(index - 1, f"wait{len(items)}_{n}") for n in range(len(waits))]
        return _stream(len(items), list(map(_call_item, ids, waits)))
    said = [] if step.say is None else [_message_item(step.say)]
    calls = [_call_item(call_id(index, n), call) for n, call in enumerate(_calls(step))]
    return _stream(len(items), said + calls)


def _waits(items: list[Item]) -> list[ScriptedCall]:
    """codex returns from a slow command before it ends. The next step must not overtake it."""
    calls: list[ScriptedCall] = []
    for item in reversed(items):
        if item.output is None:
            break
        if running := _STILL_RUNNING.search(str(item.output).partition("\nOutput:")[0]):
            poll = {"session_id": int(running[1]), "chars": "", "yield_time_ms": WAIT_MILLISECONDS}
            calls.append(ScriptedCall("write_stdin", poll))
    return calls


def _calls(step: Step) -> list[ScriptedCall]:
    if step.tool is not None:
        return [ScriptedCall(step.tool, step.arguments or {})]
    if step.write is not None:
        lines = (step.content or "").removesuffix("\n").split("\n") if step.content else []
        added = "".join(f"+{line}\n" for line in lines)
        patch = f"*** Begin Patch\n*** Add File: {step.write}\n{added}*** End Patch\n"
        return [ScriptedCall("apply_patch", patch)]
    return shell_calls(step, "exec_command", "cmd")


def _call_item(identity: str, call: ScriptedCall) -> dict[str, object]:
    named = {"call_id": identity, "name": call.tool}
    if isinstance(call.arguments, str):
        return {"type": "custom_tool_call", **named, "input": call.arguments}
    return {"type": "function_call", **named, "arguments": json.dumps(call.arguments)}


def _message_item(text: str) -> dict[str, object]:
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}


def _stream(number: int, items: list[dict[str, object]]) -> str:
    response = {"id": f"resp_{number}"}
    usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
    events = [
        ("response.created", {"response": response}),
        *(("response.output_item.done", {"item": item}) for item in items),
        ("response.completed", {"response": {**response, "usage": usage}}),
    ]
    return "".join(event({"type": name, **data}, name) for name, data in events)
