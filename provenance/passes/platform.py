"""Which system a session ran on, where its home is, and which shell read its commands."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...core import paths
from ...core.spelling import Spelling, canonical
from ...ingest.events import Language
from ..entities import Message, ToolCall, ToolResult, Turn

# A home is believed where the folders that programs keep in it follow.
_HOME_IN_TEXT = re.compile(
    r"[\\/](?:(?:Users|home)[\\/]{1,2}[\w .@~-]{1,64}|root)(?=[\\/]{1,2}(?:\.\w|AppData|Library))"
)
_DRIVE_BEFORE = re.compile(r"(?:\b[A-Za-z]:\\?|(?<![\w.-])(?:/mnt)?/[a-z])$")
_TMPDIR = re.compile(r"/var/folders/[\w+-]{2}/[\w+-]{1,40}/T(?!\w)")

_POWERSHELL = re.compile(
    r"(?:^|[\n;|({=])[ \t]{0,80}(?:Get|Set|New|Remove|Select|Where|ForEach|Invoke|Write|Out|Test"
    r"|Copy|Move|Add|Start|Stop)-[A-Z][a-z]|\$env:|\$null\b|@['\"]\r?\n"
)
_POSIX = re.compile(r"/dev/null|<<-? ?['\"]?\w|; ?(?:do|then) |(?:^|[ '\"])/[a-z]/|\bexport \w+=")
_CMD = re.compile(
    r"%\w{2,40}%|(?:^|[&|] ?)(?:dir|del|rd|rmdir|cd|copy|move) /\w\b|> ?nul\b|^if (?:not )?exist ",
    re.I,
)


def spelling_for(folders: list[str], home: str | None, turns: list[Turn]) -> Spelling:
    """`folders` are those that the session is known to have had, and `home` a declared one."""
    folders = [canonical(folder) for folder in folders]
    used = [canonical(path) for path in _used(turns)]
    known = folders or [path for path in used if paths.HOME.match(path) or path[2:3] == ":"]
    system = paths.system_of(next(iter(known), home and canonical(home)))
    home = canonical(home) if home else _home(system, folders, used, turns)
    system = paths.system_of(home) if system == "linux" and not known else system
    if home and system == "linux" and paths.system_of(home) == "macos":
        system = "macos"
    if system == "windows" and home is None:
        home = paths.UNKNOWN_WINDOWS_HOME
    shown = map(_TMPDIR.search, (*folders, *_texts(turns))) if system == "macos" else ()
    return Spelling(system, home, next((found[0] for found in shown if found), None))


def _used(turns: list[Turn]) -> Iterator[str]:
    for turn in turns:
        if isinstance(turn, Message) and turn.file:
            yield turn.file
        elif isinstance(turn, ToolCall) and not (turn.result and turn.result.failed):
            yield from filter(None, (turn.workdir, *(script.workdir for script in turn.scripts)))
            yield from (effect.target for effect in turn.effects if effect.action != "fetch")


def _texts(turns: list[Turn]) -> Iterator[str]:
    for turn in turns:
        if isinstance(turn, ToolCall):
            yield turn.input
        elif isinstance(turn, Message | ToolResult):
            yield turn.text


def _home(
    system: paths.System, folders: list[str], used: list[str], turns: list[Turn]
) -> str | None:
    def fits(home: str) -> bool:
        """Source code and pasted logs name the homes of other systems."""
        return paths.system_of(home) == system or not (folders or used)

    if own := next(paths.homes_above(folders), None):
        return own
    homes = Counter(paths.homes_above(used))
    if not homes:
        homes.update(filter(fits, (home for text in _texts(turns) for home in _homes_in(text))))
    # C:\Users\RUNNER~1 is the short name of another.
    return max(homes, key=lambda home: ("~" not in home, homes[home]), default=None)


def _homes_in(text: str) -> Iterator[str]:
    for found in _HOME_IN_TEXT.finditer(text):
        before = text[max(found.start() - 8, 0) : found.start()]
        drive = _DRIVE_BEFORE.search(before)
        if drive or not re.search(r"[\w.~-]$", before):
            home = canonical(re.sub(r"[\\/]+", "/", (drive[0] if drive else "") + found[0]))
            yield from paths.homes_above([home])


def name_shells(turns: list[Turn]) -> None:
    """On Windows, a harness's one shell tool may be PowerShell, cmd or Git Bash."""
    calls = [turn for turn in turns if isinstance(turn, ToolCall) and turn.tool != "Bash"]
    texts = (script.text for call in calls for script in call.scripts if script.language == "shell")
    votes = Counter[Language](language for text in texts if (language := _language(text)))
    usual = max(votes, key=lambda language: votes[language], default=None)
    for call in calls:
        default = usual or ("shell" if "bash" in call.tool.lower() else "powershell")
        call.scripts = tuple(
            replace(s, language=_language(s.text) or default) if s.language == "shell" else s
            for s in call.scripts
        )


def _language(text: str) -> Language | None:
    if re.match(r"\s*(?:powershell|pwsh|cmd|bash|sh|wsl)\b", text, re.IGNORECASE):
        return None
    if _POWERSHELL.search(text):
        return "powershell"
    return "shell" if _POSIX.search(text) else "cmd" if _CMD.search(text) else None
