"""What a codex tool returned, without the harness's framing."""

import re
from typing import NamedTuple

from ...conversation import Json, as_object, as_written, text_parts

_FRAME = re.compile(
    r"((?:(?:Chunk ID:|Wall time:?|Exit code:|Process exited with code|Process running with session"
    r"|Original token count:|Total output lines:|Script (?:completed|failed|running))"
    r"[^\n]*\n){1,8})Output:(?:\n|\Z)"
)
_TIME_ONLY = re.compile(r"Wall time[^\n]*\n")
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,10})\b")
_SESSION = re.compile(r"session ID (\d+)")
_REJECTED = re.compile(
    r"(?:exec command|patch|command|user) rejected\b|rejected by user"
    r"|failed to parse function arguments"
    r"|approval policy is \w+; reject|unsupported (?:custom tool )?call\b"
    r"|(?:\w+ failed|execution error)\b.*?\bRejected\(",
    re.DOTALL,
)
_FAILED = re.compile(
    r"(?:exec_command|write_stdin|apply_patch verification) failed\b|execution error:"
    r"|failed in sandbox|aborted\b|Wall time: [^\n]*\naborted|unable to (?:locate|read) image"
)


class Outcome(NamedTuple):
    text: str
    exit_code: int | None = None
    failed: bool = False
    rejected: bool = False
    session: str | None = None
    """The number under which a command that is still running can be reached."""


def outcome(item: Json) -> Outcome:
    output = next((item[key] for key in ("output", "result", "tools") if key in item), None)
    fields = as_object(output)
    if "output" in fields and "exit_code" in (metadata := as_object(fields.get("metadata"))):
        return _exited(as_written(fields["output"]), metadata["exit_code"])
    if isinstance(output, str):
        return _unframed(output)
    if "stdout" in fields:
        text = as_written(fields["stdout"]) + as_written(fields.get("stderr"))
        return _exited(text, fields.get("exit_code", fields.get("exitCode")))
    if "tools" in item:
        return Outcome(as_written(output))
    result = _unframed(_joined(text_parts(fields.get("content", output))))
    return result._replace(failed=result.failed or fields.get("success") is False)


def _joined(texts: list[str]) -> str:
    ended = [text if text.endswith("\n") else text + "\n" for text in texts[:-1]]
    return "".join(ended + texts[-1:])


def _exited(text: str, code: object) -> Outcome:
    if isinstance(code, int) and abs(code) < 2**32:
        return Outcome(text, code, failed=code != 0)
    return Outcome(text)


def _unframed(text: str) -> Outcome:
    """Only the frame is believed: what follows it is the command's, and can say anything."""
    frame = _FRAME.match(text)
    # A patch given as a shell command starts no process, and gets a second frame around its own.
    if frame and _TIME_ONLY.fullmatch(frame[1]):
        frame = _FRAME.match(text, frame.end()) or frame
    if not frame:
        rejected = bool(_REJECTED.match(text))
        return Outcome(text, failed=rejected or bool(_FAILED.match(text)), rejected=rejected)
    body = text[frame.end() :]
    if code := _EXIT_CODE.search(frame[1]):
        return _exited(body, int(code[1]))
    session = _SESSION.search(frame[1])
    return Outcome(body, failed="Script failed" in frame[1], session=session and session[1])
