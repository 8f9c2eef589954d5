"""Makes a shell script of the commands in a recorded transcript."""

import posixpath
import shlex
from pathlib import Path

from ...core.errors import InputError
from ...core.values import as_bytes
from ...ingest.account import Account
from ...ingest.events import Event, Session, ToolCall, ToolResult
from ...ingest.registry import reader_for
from ...ingest.source import Source
from .settings import Launch

SCRIPT = "/opt/agent/replay.sh"

# A command's failure is something to observe, and no reason to stop.
_PREAMBLE = """\
again() (
    cd -- "$1" 2>/dev/null || echo "replay: $1 is missing, so this runs in $PWD" >&2
    exec /bin/bash -c "$2" </dev/null
)
"""


def replay_launch(transcript: Path, workdir: str, skills_dir: str) -> Launch:
    events, account = _read(transcript)
    rejected = {e.call_id for e in events if isinstance(e, ToolResult) and e.rejected}
    calls = [e for e in events if isinstance(e, ToolCall) and e.call_id not in rejected]
    recorded = next((e.cwd for e in events if isinstance(e, Session) and e.cwd), workdir)
    lines = [
        shlex.join(["again", _moved(call.workdir, recorded, workdir), call.command])
        for call in calls
        if _runs(call) and call.command
    ]
    if not lines:
        raise InputError("holds no shell command to replay", file=transcript)
    script = _PREAMBLE + "\n".join([*lines, "exit 0\n"])
    return Launch(
        argv=["/bin/bash", SCRIPT],
        skills_dir=skills_dir,
        files={SCRIPT: as_bytes(script, "replace")},
        gaps=_gaps([call for call in calls if not _runs(call)], account),
    )


def _read(path: Path) -> tuple[list[Event], Account]:
    """Takes a transcript, or a run folder that holds one."""
    if not path.exists():
        raise InputError("no such file", file=path)
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        source = Source(file, file.name)
        reader = reader_for(source) if file.is_file() else None
        if reader and reader.view == "transcript":
            account = Account(source.name, reader.format)
            return list(reader.read(source, account)), account
    raise InputError("found no transcript of a known format", file=path)


def _runs(call: ToolCall) -> bool:
    return bool(call.command) and not call.continues and "\0" not in (call.command or "")


def _moved(folder: str | None, recorded: str, workdir: str) -> str:
    """The recorded working folder, and all below it, become the new one."""
    path = posixpath.normpath(posixpath.join(recorded, folder or "."))
    if path == recorded or path.startswith(recorded.rstrip("/") + "/"):
        return posixpath.normpath(f"{workdir}/{path[len(recorded) :]}")
    return path


def _gaps(left_out: list[ToolCall], account: Account) -> tuple[str, ...]:
    gaps: list[str] = []
    if tools := sorted(call.tool for call in left_out if not call.continues):
        names = ", ".join(dict.fromkeys(tools))
        gaps.append(f"Tool calls with no shell command were not replayed: {len(tools)} ({names}).")
    if account.unreadable:
        gaps.append(f"Unreadable lines of the transcript were not replayed: {account.unreadable}.")
    return tuple(gaps)
