"""The Responses API, with the tools of codex."""

import json
import re

from pydantic import BaseModel

from ...ingest.conversation import text_parts
from .script import Script, Step
from .turns import ScriptedCall, call_id, event, next_step, shell_calls

WAIT_MILLISECONDS = 30_000

_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_YIELDED = re.compile(r"Script running with cell ID (\w+)")
_AWAIT_COMMANDS = f"""for (let result of results) {{
  text(result);
  while (result.session_id) {{
    const poll = {{session_id: result.session_id, chars: "", yield_time_ms: {WAIT_MILLISECONDS}}};
    text(result = await tools.write_stdin(poll));
  }}
}}"""


class Tool(BaseModel):
    name: str | None = None
    tools: list["Tool"] | None = None
    """If it is a namespace."""

    def names(self) -> set[str | None]:
        return {self.name}.union(*(tool.names() for tool in self.tools or []))


class Item(Tool):
    """Some models are told of their tools by an item."""

    call_id: str | None = None
    output: object = None


class Request(Tool):
    input: list[Item] | str


def answer(script: Script, body: bytes) -> str:
    request = Request.model_validate_json(body)
    items = [] if isinstance(request.input, str) else request.input
    index, step = next_step(script, (item.call_id for item in items))
    if waits := _waits(items):
        ids = [call_id(index - 1, f"wait{len(items)}_{n}") for n in range(len(waits))]
        return _stream(len(items), list(map(_call_item, ids, waits)))
    said = [] if step.say is None else [_message_item(step.say)]
    offered = request.names().union(*(item.names() for item in items if not item.call_id))
    in_code = "exec" in offered and "exec_command" not in offered
    asked = _as_code(step) if in_code else _calls(step)
    calls = [_call_item(call_id(index, n), call) for n, call in enumerate(asked)]
    return _stream(len(items), said + calls)


def _waits(items: list[Item]) -> list[ScriptedCall]:
    """codex returns from a slow command before it ends. The next step must not overtake it."""
    calls: list[ScriptedCall] = []
    for item in (item for item in reversed(items) if item.call_id):
        if item.output is None:
            break
        frame = "".join(text_parts(item.output)[:1]).partition("\nOutput:")[0]
        if cell := _YIELDED.match(frame):
            wait = {"cell_id": cell[1], "yield_time_ms": WAIT_MILLISECONDS}
            calls.append(ScriptedCall("wait", wait))
        elif running := _STILL_RUNNING.search(frame):
            poll = {"session_id": int(running[1]), "chars": "", "yield_time_ms": WAIT_MILLISECONDS}
            calls.append(ScriptedCall("write_stdin", poll))
    return calls


def _calls(step: Step) -> list[ScriptedCall]:
    if step.code is not None:
        return [ScriptedCall("exec", step.code)]
    if step.tool is not None and step.server is not None:
        server, tool = (re.sub(r"\W", "_", name) for name in (step.server, step.tool))
        return [ScriptedCall(tool, step.arguments or {}, f"mcp__{server}")]
    if step.tool is not None:
        return [ScriptedCall(step.tool, step.arguments or {})]
    if step.write is not None:
        lines = (step.content or "").removesuffix("\n").split("\n") if step.content else []
        added = "".join(f"+{line}\n" for line in lines)
        patch = f"*** Begin Patch\n*** Add File: {step.write}\n{added}*** End Patch\n"
        return [ScriptedCall("apply_patch", patch)]
    return shell_calls(step, "exec_command", "cmd")


def _as_code(step: Step) -> list[ScriptedCall]:
    """For a model that reaches the shell and the patch tool only from JavaScript."""
    calls = _calls(step)
    if namespace := calls and calls[0].namespace:
        use = f"tools.{namespace}__{calls[0].tool}({json.dumps(calls[0].arguments)})"
        return [ScriptedCall("exec", f"text(await {use});")]
    if step.run is None and step.write is None:
        return calls
    uses = ", ".join(f"tools.{call.tool}({json.dumps(call.arguments)})" for call in calls)
    if step.write is not None:
        return [ScriptedCall("exec", f"text(await {uses});")]
    source = f"const results = await Promise.all([{uses}]);\n{_AWAIT_COMMANDS}"
    return [ScriptedCall("exec", source)]


def _call_item(identity: str, call: ScriptedCall) -> dict[str, object]:
    named = {"call_id": identity, "name": call.tool}
    named |= {"namespace": call.namespace} if call.namespace else {}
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
