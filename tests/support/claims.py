"""Tool calls of which only the transcript knows."""

import json


def claim(trace, command, output="Process exited with code 0\nOutput:\n"):
    call = {"call_id": f"call_{len(trace.turns)}"}
    arguments = json.dumps({"cmd": command})
    trace.say(call | {"type": "function_call", "name": "exec_command", "arguments": arguments})
    trace.say(
        call | {"type": "function_call_output", "output": f"Wall time: 0.1 seconds\n{output}"}
    )
