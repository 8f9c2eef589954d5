"""Finds the skills, plug-ins and MCP settings in a folder."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ....core.errors import InputError
from ..target import VENDORED
from .limits import MAX_DEPTH
from .placing import CODE

MAX_FOLDERS = 200_000

SKILL = "SKILL.md"
# The first is what `Target.entry` names. A plug-in needs no manifest.
_PLUGIN_FILES = (
    *(f".{client}-plugin/plugin.json" for client in ("claude", "codex", "cursor")),
    *("gemini-extension.json", "hooks/hooks.json"),
)
_SETTINGS = (".mcp.json", "mcp.json", "claude_desktop_config.json")
# These hold other things as well, and need not name a server.
_MAYBE_SETTINGS = (*_PLUGIN_FILES[:-1], "manifest.json")


@dataclass
class Survey:
    skills: dict[Path, str] = field(default_factory=dict[Path, str])
    """Each folder, with the file in it that declares it."""
    plugins: dict[Path, str] = field(default_factory=dict[Path, str])
    settings: list[Path] = field(default_factory=list[Path])
    scripts: list[Path] = field(default_factory=list[Path])
    """Those outside of skills."""
    refused: list[InputError] = field(default_factory=list[InputError])


def survey(top: Path) -> Survey:
    """What lies within a skill is part of it, but for its servers."""
    found = Survey()

    def unreadable(error: OSError) -> None:
        found.refused.append(InputError(f"cannot be read: {error.strerror}", file=error.filename))

    for count, (parent, folders, files) in enumerate(os.walk(top, onerror=unreadable)):
        folder = Path(parent)
        if count > MAX_FOLDERS or len(folder.parts) - len(top.parts) > MAX_DEPTH:
            raise InputError(f"has over {MAX_FOLDERS:,} folders, or is {MAX_DEPTH} deep", file=top)
        folders[:] = sorted(set(folders) - VENDORED - {".git"})
        present = (name for name in (*_SETTINGS, *_MAYBE_SETTINGS) if _has(folder, name, top))
        found.settings += (folder / name for name in present if _names_servers(folder, name))
        if not found.skills.keys().isdisjoint(folder.parents):
            continue
        if entry := next((name for name in sorted(files) if is_skill_file(name)), None):
            found.skills[folder] = entry
            continue
        found.scripts += (folder / name for name in files if _is_script(folder / name, top))
        if entry := next((name for name in _PLUGIN_FILES if _has(folder, name, top)), None):
            found.plugins[folder] = entry
        for link in (folder / name for name in folders if (folder / name).is_symlink()):
            if os.path.exists(link / SKILL) and not link.resolve().is_relative_to(top.resolve()):
                cause = "is a link to a skill elsewhere: give it as a path of its own"
                found.refused.append(InputError(cause, file=link))
    return found


def is_skill_file(name: str) -> bool:
    return name.lower() == SKILL.lower()


def _is_script(path: Path, top: Path) -> bool:
    if path.is_symlink() or not path.is_file() or ".github" in path.relative_to(top).parts:
        return False
    runs = not path.suffix and os.access(path, os.X_OK)
    return runs or path.suffix in CODE or path.name in ("Makefile", "package.json")


def _has(folder: Path, name: str, top: Path) -> bool:
    path = folder / name
    return os.path.isfile(path) and path.resolve().is_relative_to(top.resolve())


def _names_servers(folder: Path, name: str) -> bool:
    if name in _SETTINGS:
        return True
    with (folder / name).open("rb") as file:
        start = file.read(1 << 20)
    return b'"mcp_config"' in start or (name != "manifest.json" and b'"mcpServers"' in start)
