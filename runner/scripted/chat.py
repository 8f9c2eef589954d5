"""The Chat Completions API, with the tools of opencode."""

import json

from pydantic import BaseModel

from .script import Script, Step
from .turns import ScriptedCall, call_id, event, next_step, shell_calls

TITLE = "Scripted run"


class Message(BaseModel):
    tool_call_id: str | None = None


class Request(BaseModel):
    messages: list[Message]
    tools: list[object] | None = None


def answer(script: Script, body: bytes) -> str:
    request = Request.model_validate_json(body)
    if not request.tools:
        return _stream({"content": TITLE}, "stop")
    index, step = next_step(script, (message.tool_call_id for message in request.messages))
    said = {} if step.say is None else {"content": step.say}
    if not step.acts:
        return _stream({**said}, "stop")
    calls = [_tool_call(index, part, call) for part, call in enumerate(_calls(step))]
    return _stream({**said, "tool_calls": calls}, "tool_calls")


def _calls(step: Step) -> list[ScriptedCall]:
    if step.tool is not None:
        tool = f"{step.server}_{step.tool}" if step.server else step.tool
        return [ScriptedCall(tool, step.arguments or {})]
    if step.code is not None:
        return [ScriptedCall("exec", {"code": step.code})]
    if step.write is not None:
        return [ScriptedCall("write", {"filePath": step.write, "content": step.content})]
    return shell_calls(step, "bash", "command")


def _tool_call(step: int, part: int, call: ScriptedCall) -> dict[str, object]:
    function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
    return {"index": part, "id": call_id(step, part), "type": "function", "function": function}


def _stream(delta: dict[str, object], finish: str) -> str:
    choices: list[dict[str, object]] = [
        {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None},
        {"index": 0, "delta": {}, "finish_reason": finish},
    ]
    chunks = ({"object": "chat.completion.chunk", "choices": [choice]} for choice in choices)
    return "".join(map(event, chunks)) + "data: [DONE]\n\n"
