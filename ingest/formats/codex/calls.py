"""What a codex tool call asks for, in all the shapes that its versions have used."""

import re
from typing import NamedTuple

from ....core import harnesses
from ...conversation import (
    Json,
    absolute,
    as_list,
    as_object,
    as_string,
    as_written,
    patch_effects,
    shell_command,
)
from ...events import Effect

_TOOLS = harnesses.named("codex").tools
_PATCH_COMMAND = re.compile(
    r"""(?:^|[;&|(])[ \t]*+(?:cd[ \t]++(?:'([^'\n]*+)'|"([^"\n]*+)"|([^\s;&|(]++))[ \t]*+&&\s*+)?"""
    r"""apply_?patch[ \t]*+(?:<<[^\n]{1,80}\n|['"])\s*+(?=\*\*\* Begin Patch)""",
    re.MULTILINE,
)
_READ_ARGUMENT = {"view_image": "path", "read_file": "file_path"}


class Request(NamedTuple):
    tool: str
    input: str
    command: str | None = None
    workdir: str | None = None
    effects: tuple[Effect, ...] = ()
    session: str | None = None
    """The number of the running command that the call writes to."""


def request(item: Json, cwd: str | None) -> Request:
    """Reads an item whose type ends in `_call`."""
    function = as_object(item.get("function"))
    tool = as_string(item.get("name") or function.get("name")) or item["type"].removesuffix("_call")
    given = (item.get(key) for key in ("arguments", "input", "action", "revised_prompt"))
    written = next((value for value in given if value is not None), function.get("arguments"))
    arguments = as_object(written)
    plain = Request(tool, as_written(written))
    if (namespace := as_string(item.get("namespace"))) and namespace.startswith("mcp"):
        return plain._replace(tool=f"{namespace.rstrip('_')}__{tool}")
    if tool in _TOOLS["shell"]:
        return _shell(plain, arguments, cwd)
    if tool == "write_stdin":
        return plain._replace(session=str(arguments.get("session_id")))
    return plain._replace(effects=_effects(plain, arguments, cwd))


def _shell(plain: Request, arguments: Json, cwd: str | None) -> Request:
    given = arguments.get("cmd", arguments.get("command"))
    folder = arguments.get("workdir") or arguments.get("working_directory") or arguments.get("cwd")
    workdir = absolute(folder, cwd) if isinstance(folder, str) else cwd
    command, argv = shell_command(given), as_list(given)
    if len(argv) == 2 and argv[0] in _TOOLS["patch"]:
        effects = patch_effects(str(argv[1]), workdir)
    else:
        effects = _inline_patches(command or "", workdir)
    return plain._replace(command=command, workdir=workdir, effects=effects)


def _inline_patches(command: str, workdir: str | None) -> tuple[Effect, ...]:
    effects: list[Effect] = []
    position = 0
    while match := _PATCH_COMMAND.search(command, position):
        end = command.find("\n*** End Patch", match.end())
        position = len(command) if end < 0 else end
        if folder := match[1] or match[2] or match[3]:
            workdir = absolute(folder, workdir)
        effects += patch_effects(command[match.end() : position], workdir)
    return tuple(effects)


def _effects(plain: Request, arguments: Json, cwd: str | None) -> tuple[Effect, ...]:
    if plain.tool in _TOOLS["patch"]:
        patch = as_string(arguments.get("input") or arguments.get("patch"))
        return patch_effects(patch or plain.input, cwd)
    if plain.tool in _READ_ARGUMENT and (
        path := as_string(arguments.get(_READ_ARGUMENT[plain.tool]))
    ):
        return (Effect("read", absolute(path, cwd)),)
    if plain.tool == "web_search" and (url := as_string(arguments.get("url"))):
        return (Effect("fetch", url),)
    return ()
