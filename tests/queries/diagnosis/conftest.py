import json

import pytest

from support.traces import Trace


@pytest.fixture
def session(load):
    """Loads a transcript without syscalls. Each call is a command, its output and its status."""

    def load_session(prompt, *calls, **manifest):
        trace = Trace()
        trace.codex(prompt)
        for n, (command, output, status) in enumerate(_call(*each) for each in calls):
            call = {"call_id": f"call_{n}"}
            arguments = json.dumps({"cmd": command})
            trace.say(
                call | {"type": "function_call", "name": "exec_command", "arguments": arguments}
            )
            text = f"Wall time: 0.1 seconds\nProcess exited with code {status}\nOutput:\n{output}"
            trace.say(call | {"type": "function_call_output", "output": text})
        return load(_Transcript(trace), **manifest)

    return load_session


def _call(command, output="", status=0):
    return command, output, status


class _Transcript:
    def __init__(self, trace):
        self._trace = trace

    def save(self, folder, **manifest):
        (self._trace.save(folder, **manifest) / "trace.strace").unlink()
        return folder
