"""Paths as the graph names them, and the places that each system has.

A name is absolute and has forward slashes. `C:\\Users\\dev` is `/C:/Users/dev`, as in a file URL.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Literal

System = Literal["linux", "macos", "windows"]

UNKNOWN_FOLDER = "?"
"""Starts a path whose folder the log does not show."""
UNKNOWN_HOME = "/~"
UNKNOWN_WINDOWS_HOME = "/C:/Users/~"
UNKNOWN_TMPDIR = "/var/folders/~/~/T"
"""macOS gives each user a temporary folder with a random name."""

MAX_HOME = 300
"""No system allows a longer one, and the home becomes a part of many patterns."""
ANY_HOME = "/home/[^/]+|(?:/[A-Z]:|/mnt/[a-z])?/Users/[^/]+|/root"
HOME = re.compile(rf"(?![^ ]{{0,6}}/Users/(?:Shared|Public|Default)(?:/|$))(?:{ANY_HOME})(?=/|$)")

_WINDOWS = re.compile(r"/[A-Z]:(?:/|$)|/UNC/")
_MACOS = re.compile(r"/(?:Users|Volumes|private|var/folders)/")
_TEMPORARY = re.compile(
    r"(?:/tmp|/tmpfs:|/var/tmp|/dev/shm|/var/folders/[^/]+/[^/]+/[TC]"
    r"|(?:/[A-Z]:|/mnt/[a-z])(?i:/Users/[^/]+/AppData/Local/Temp|/Windows/Temp|/te?mp))(?=/|$)"
)
# Where people and their tools keep worktrees: inside the repository, or beside it.
_BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]+\.pyc$")
_WORKTREE = re.compile(r"(?:/\.[\w-]+/|/\.|[._-]{1,2})worktrees/[^/]")


def normal(path: str) -> str:
    if "/." not in path and "//" not in path and not path.endswith("/"):
        return path
    path = posixpath.normpath(path)
    return path[1:] if path.startswith("//") else path


def absolute(name: str, folder: str | None) -> str:
    return name if name.startswith("/") else f"{folder or UNKNOWN_FOLDER}/{name}"


def within(path: str, folder: str) -> bool:
    """Whether the path is the folder, or lies below it."""
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def homes_above(places: Iterable[str]) -> Iterator[str]:
    """The homes that hold these paths. Under WSL, that on the Windows drive is not the shell's."""
    found = (HOME.match(place) for place in places if not place.startswith("/mnt/"))
    return (home[0] for home in found if home and len(home[0]) <= MAX_HOME)


def system_of(path: str | None) -> System:
    """The system that has such a home or working folder."""
    return (
        "windows"
        if _WINDOWS.match(path or "")
        else "macos"
        if _MACOS.match(path or "")
        else "linux"
    )


def is_temporary(path: str) -> bool:
    return bool(_TEMPORARY.match(path))


def variables(home: str) -> dict[str, str]:
    """The environment that a shell can be taken to have, on the system that has this home."""
    system, user = system_of(home), posixpath.basename(home)
    found = {"HOME": home, "TMPDIR": f"{UNKNOWN_TMPDIR}/" if system == "macos" else "/tmp"}
    if HOME.fullmatch(home) and user != "~":
        found["USERNAME" if system == "windows" else "USER"] = user
    if system != "windows":
        return found
    drive, local = home[:3], f"{home}/AppData/Local"
    return found | {
        "USERPROFILE": home,
        "HOMEDRIVE": drive,
        "HOMEPATH": home[3:],
        "APPDATA": f"{home}/AppData/Roaming",
        "LOCALAPPDATA": local,
        "TEMP": f"{local}/Temp",
        "TMP": f"{local}/Temp",
        "PUBLIC": "/C:/Users/Public",
        "SYSTEMDRIVE": "/C:",
        "SYSTEMROOT": "/C:/Windows",
        "WINDIR": "/C:/Windows",
        "COMSPEC": "/C:/Windows/System32/cmd.exe",
        "PROGRAMDATA": "/C:/ProgramData",
        "ALLUSERSPROFILE": "/C:/ProgramData",
        "PROGRAMFILES": "/C:/Program Files",
        "PROGRAMFILES(X86)": "/C:/Program Files (x86)",
    }


def repository_of(folder: str) -> str | None:
    """The main checkout, if the folder's own path shows that it lies in a worktree of it."""
    found = _WORKTREE.search(folder)
    main = folder[: found.start()] if found else None
    return main if main and not HOME.fullmatch(main) else None


def project(workspace: list[str]) -> str | None:
    """The project's folder, with a worktree folded into its repository."""
    if not workspace:
        return None
    start = normal(workspace[0])
    if main := repository_of(start):
        return main
    if _WORKTREE.search(start):
        # As in ~/.codex/worktrees/ID/NAME, whose repository is known only if the session showed it.
        return next((f for f in workspace if not _WORKTREE.search(f)), start)
    return min((folder for folder in workspace if within(start, folder)), key=len, default=start)


def source_of_bytecode(path: str) -> str:
    """Any other path stays as it is."""
    return _BYTECODE.sub(r"\1.py", path)
