"""How known harnesses look from the kernel's side."""

import re
from dataclasses import dataclass

from .entities import Process

_NOTHING = r"(?!)"


@dataclass(frozen=True)
class Harness:
    name: str
    programs: str
    """Matches the program, or the script that an interpreter runs."""
    housekeeping: str
    """Matches the command lines that it runs for itself, and with them all that they start."""
    wrappers: str = _NOTHING
    """Matches a shell that prepares a tool call and then becomes it."""
    own_paths: str = _NOTHING
    """Matches the files that it keeps for itself."""

    def runs(self, process: Process) -> bool:
        names = (process.program, process.operand or "") if not process.forked else ()
        script_only = process.program in ("node", "bun")
        return any(re.search(self.programs, name) for name in names[: 2 if script_only else 1])

    def keeps_house(self, process: Process) -> bool:
        return bool(re.search(self.housekeeping, " ".join(process.argv)[:1000], re.DOTALL))

    def wraps(self, process: Process) -> bool:
        return bool(re.search(self.wrappers, " ".join(process.argv)[:1000], re.DOTALL))

    def owns(self, path: str) -> bool:
        return bool(re.search(f"{self.own_paths}|^/(tmp|dev|proc)/|/\\.cache(/|$)", path))


_PROBES = r"^(\S*/)?(git|getconf|lsb_release|uname|which|ps|pgrep|ldd|locale)( |$)"

HARNESSES = (
    Harness(
        "codex",
        programs=r"(^|/)codex(\.js|-linux-sandbox|-(x86_64|aarch64)[\w-]*)?$",
        housekeeping=rf"{_PROBES}|^\S+ -l?c (.*# Snapshot file|set -e; \. \S*/shell_snapshots/)",
        wrappers=r"^\S+ -c (__CODEX_SNAPSHOT_|if \. \S*/shell_snapshots/)|^(\S*/)?bwrap ",
        own_paths=r"/\.codex(/|$)",
    ),
    Harness(
        "opencode",
        programs=r"(^|/)\.?opencode$",
        housekeeping=_PROBES,
        own_paths=r"/\.(local|config|npm|bun)(/|$)|/\.opencode(/|$)|/\.git/opencode$",
    ),
    Harness(
        "claude-code",
        programs=r"(^|/)claude$|/claude-code/cli\.js$",
        housekeeping=rf"{_PROBES}|^\S+ -c -l \s*SNAPSHOT_FILE=",
        own_paths=r"/\.claude(\.json[^/]*)?(/|$)|/\.(local|config|npm)(/|$)",
    ),
)


def identify(declared: str | None, processes: list[Process]) -> Harness | None:
    """The declared harness, or else a known one whose program was run."""
    if declared:
        known = (harness for harness in HARNESSES if declared.lower().startswith(harness.name))
        return next(known, Harness(declared, rf"(^|/){re.escape(declared)}$", _PROBES))
    return next((h for process in processes for h in HARNESSES if h.runs(process)), None)
