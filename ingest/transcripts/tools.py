"""What a tool call does, going by the names that harnesses give their tools and arguments."""

import re
from typing import Literal, NamedTuple

from ..conversation import (
    Json,
    absolute,
    as_list,
    as_object,
    as_string,
    patch_effects,
    shell_command,
)
from ..events import Effect

_Action = Literal["read", "write", "delete"]

_SHELLS = frozenset(
    {"bash", "sh", "shell", "terminal", "exec", "localshell", "shellcommand", "bashcommand"}
    | {"execcommand", "executebash", "executecommand", "executeshell", "runbash", "runshell"}
    | {"runcommand", "runshellcommand", "runterminalcmd", "runterminalcommand"}
)
_FILE_TOOLS: dict[str, _Action] = {
    **dict.fromkeys(("read", "readfile", "fileread", "readtextfile", "notebookread"), "read"),
    **dict.fromkeys(("view", "viewfile", "viewimage", "open", "openfile"), "read"),
    **dict.fromkeys(("write", "writefile", "filewrite", "writetofile", "create"), "write"),
    **dict.fromkeys(("edit", "multiedit", "editfile", "notebookedit", "createfile"), "write"),
    **dict.fromkeys(("replace", "strreplace", "replaceinfile", "searchreplace"), "write"),
    **dict.fromkeys(("deletefile", "removefile"), "delete"),
}
_EDITORS = frozenset({"strreplaceeditor", "strreplacebasededittool", "texteditor", "fileeditor"})
_PATCHES = frozenset({"patch", "applypatch"})
_FETCHES = frozenset({"webfetch", "fetch", "fetchurl", "httprequest", "visitpage", "visitwebpage"})
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file")
_SEPARATORS = re.compile(r"[_ -]")


class ToolEffects(NamedTuple):
    command: str | None = None
    workdir: str | None = None
    effects: tuple[Effect, ...] = ()


def tool_effects(tool: str, written: object, cwd: str | None) -> ToolEffects:
    """`written` is the arguments: an object, JSON in a string, or plain text."""
    name, arguments = _SEPARATORS.sub("", tool.lower()), as_object(written)
    text = None if arguments else as_string(written)
    if name in _SHELLS:
        keys = ("command", "cmd", "keystrokes", "script")
        given = next((arguments[key] for key in keys if arguments.get(key)), text)
        folder = _first(arguments, "workdir", "cwd", "working_directory", "directory")
        return ToolEffects(shell_command(given), absolute(folder, cwd) if folder else cwd)
    if name in _PATCHES:
        patch = _first(arguments, "patchText", "patch", "input") or text
        return ToolEffects(effects=patch_effects(patch or "", cwd))
    if name in _FETCHES:
        urls = [arguments.get("url"), *as_list(arguments.get("urls"))]
        return ToolEffects(
            effects=tuple(Effect("fetch", url) for url in map(as_string, urls) if url)
        )
    action = _FILE_TOOLS.get(name)
    if name in _EDITORS:
        action = "read" if arguments.get("command") == "view" else "write"
    path = _first(arguments, *_PATH_KEYS, "filename", "file")
    return (
        ToolEffects(effects=(Effect(action, absolute(path, cwd)),))
        if action and path
        else ToolEffects()
    )


def _first(arguments: Json, *keys: str) -> str | None:
    return next((value for key in keys if (value := as_string(arguments.get(key)))), None)
