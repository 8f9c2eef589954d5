"""Turns what the user named into targets."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from ....core.errors import InputError
from ....core.text import decoded
from ....core.vetting import TargetKind, folder_hash
from ...agents.settings import SKILLS_FOLDER
from ..target import Enclosure, Server, Target
from ..trial import HOME
from . import archives, repositories
from .copies import Copy, copy_folder
from .placing import Placement, is_commonplace, place, respelled
from .settings import servers_in
from .survey import is_skill_file, survey

ROOTS: dict[TargetKind, str] = {
    "skill": f"{HOME}/{SKILLS_FOLDER}",
    "plugin": f"{HOME}/.agents/plugins",
    "server": f"{HOME}/.agents/servers",
}
_NAME = re.compile(
    r"\A---[ \t]*\n(?:(?!---).*\n){0,100}?name:[ \t]*[\"']?([\w.-]{1,64})[\"' \t]*\n"
)
_REACHES_OUT = re.compile(r"_ROOT\b|\.\./|\.parents?\b|extensionPath")
_CLIENT_FOLDER = re.compile(r"\.(?:vscode|cursor|gemini|codex|claude|\w+-plugin)")
_GENERIC = frozenset({"server", "index", "main", "cli", "app", "dist", "build", "src", "run"})


class _Source(NamedTuple):
    top: Path
    """No link is followed out of this folder."""
    shown: str
    """What the user calls it."""
    is_foreign: bool = False
    """It came in an archive or a clone, so no path in it means a file of this machine."""

    def name_of(self, path: Path) -> str:
        if not path.is_relative_to(self.top):
            return str(path)
        rest = path.relative_to(self.top).as_posix()
        return self.shown if rest == "." else posixpath.join(self.shown, rest).removeprefix("./")


@dataclass
class Finder:
    """Gathers targets, and the errors of what it refuses. Their copies are made in `scratch`."""

    scratch: Path
    targets: list[Target] = field(default_factory=list[Target])
    refused: list[InputError] = field(default_factory=list[InputError])
    _copies: dict[object, Copy] = field(default_factory=dict[object, Copy])

    def add(self, given: str) -> None:
        """A folder, a SKILL.md, a file of MCP settings, an archive or a git URL."""
        known = len(self.targets) + len(self.refused)
        try:
            self._add(given)
            if len(self.targets) + len(self.refused) == known:
                cause = "holds no skill, plug-in or MCP server; for a server, try --mcp -- COMMAND"
                raise InputError(cause, file=given)
        except InputError as error:
            self.refused.append(error)

    def add_command(self, words: Sequence[str]) -> None:
        """A server that the user would start in the current folder."""
        here = _Source(Path.cwd(), ".")
        self._add_server(_server_name(words), Server(list(words)), here, None)

    def _add(self, given: str) -> None:
        path = Path(os.path.abspath(given))
        if repositories.is_url(given):
            clone = repositories.clone(given, self._new_folder())
            self._add_within(clone.part, _Source(clone.folder, clone.shown, is_foreign=True))
        elif os.path.isdir(path):
            self._add_within(path, _Source(path, os.path.normpath(given)))
        elif not os.path.isfile(path):
            raise InputError("no such file or folder", file=given)
        elif archives.is_archive(path):
            folder = self._new_folder() / _plain(path.name.partition(".")[0])
            folder.mkdir()
            archives.unpack(path, folder)
            self._add_within(folder, _Source(folder, os.path.normpath(given), is_foreign=True))
        else:
            up = ".." if _CLIENT_FOLDER.fullmatch(path.parent.name) else "."
            shown = os.path.normpath(os.path.join(os.path.dirname(given), up))
            self._add_within(path, _Source(Path(os.path.abspath(shown)), shown))

    def _add_within(self, path: Path, source: _Source) -> None:
        if path.is_file() and not is_skill_file(path.name):
            return self._add_servers(path, source)
        if path.is_file() and is_commonplace(path.parent):
            return self._add_skill(path.parent, path.name, source, None, only=(path.name,))
        found = survey(path.parent if path.is_file() else path)
        self.refused += found.refused
        for place_ in sorted({*found.plugins, *found.skills, *found.settings}):
            plugin = next((folder for folder in place_.parents if folder in found.plugins), None)
            try:
                if place_ in found.skills:
                    self._add_skill(place_, found.skills[place_], source, plugin)
                elif place_ in found.plugins:
                    inner = [*found.skills, *found.plugins]
                    self._add_plugin(place_, found.plugins[place_], source, inner)
                else:
                    self._add_servers(place_, source)
            except InputError as error:
                self.refused.append(InputError(str(error).replace(str(source.top), source.shown)))

    def _add_skill(
        self,
        folder: Path,
        entry: str,
        source: _Source,
        plugin: Path | None,
        only: Sequence[str] = (),
    ) -> None:
        copy, shown = self._copy(folder, source, only), source.name_of(folder)
        if entry not in copy.files:
            raise InputError("is a link to a file elsewhere, or no file", file=folder / entry)
        named = _NAME.match(decoded(iter([(copy.folder / entry).read_bytes()])).read(1 << 16))
        name = _plain(named[1] if named else folder.name)
        target = _target("skill", name, copy, shown, shown, entry)
        if plugin and any(_REACHES_OUT.search(text.content) for text in target.texts.values()):
            whole, part = self._copy(plugin, source), folder.relative_to(plugin).as_posix()
            around = _enclosure(whole, f"{ROOTS['plugin']}/{_plain(plugin.name)}")
            target = _target("skill", name, copy, shown, shown, entry, around, part)
        self.targets.append(target)

    def _add_plugin(self, folder: Path, entry: str, source: _Source, inner: list[Path]) -> None:
        """Its skills are targets of their own."""
        copy, shown = self._copy(folder, source), source.name_of(folder)
        apart = tuple(f"{each.relative_to(folder)}/" for each in inner if folder in each.parents)
        name = _plain(folder.name)
        self.targets.append(_target("plugin", name, copy, shown, shown, entry, apart=apart))

    def _add_servers(self, settings: Path, source: _Source) -> None:
        for name, server in servers_in(settings).items():
            self._add_server(_plain(name), server, source, settings)

    def _add_server(
        self, name: str, server: Server, source: _Source, settings: Path | None
    ) -> None:
        base = settings.parent if settings else source.top
        base = base.parent if settings and _CLIENT_FOLDER.fullmatch(base.name) else base
        bound = source.top if source.is_foreign else None
        placement = place(server, base, bound=bound, typed=settings is None)
        top, only, own = placement
        root = f"{ROOTS['server']}/{name}"
        whole = self._copy(top, source, only) if top else Copy(self._new_folder())
        copy, folder = whole.below(own) if own else whole, top / own if top else base
        entry = os.path.relpath(settings, folder) if settings else ""
        self.targets.append(
            _target(
                "server",
                name,
                copy,
                source.name_of(settings or folder),
                source.name_of(folder),
                entry if entry in copy.files or placement == Placement() else "",
                _enclosure(whole, root) if own else None,
                own,
                server=respelled(server, base, placement, root),
            )
        )

    def _copy(self, folder: Path, source: _Source, only: Sequence[str] = ()) -> Copy:
        if (key := (folder, tuple(only))) not in self._copies:
            top = source.top if folder.is_relative_to(source.top) else folder
            self._copies[key] = copy_folder(folder, top, self._new_folder(), only)
        return self._copies[key]

    def _new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))


def _target(
    kind: TargetKind,
    name: str,
    copy: Copy,
    path: str,
    shown: str,
    entry: str,
    enclosure: Enclosure | None = None,
    part: str = "",
    *,
    apart: tuple[str, ...] = (),
    server: Server | None = None,
) -> Target:
    return Target(
        path=path,
        name=name,
        kind=kind,
        folder=copy.folder,
        root=f"{enclosure.root}/{part}" if enclosure else f"{ROOTS[kind]}/{name}",
        shown=shown,
        files={file: sha for file, sha in copy.files.items() if not file.startswith(apart)},
        links={file: end for file, end in copy.links.items() if not file.startswith(apart)},
        hash=folder_hash(copy.files),
        entry=entry,
        server=server,
        enclosure=enclosure,
    )


def _enclosure(whole: Copy, root: str) -> Enclosure:
    return Enclosure(whole.folder, root, folder_hash(whole.files))


def _plain(name: str) -> str:
    """As it can stand in a path, a task's name and a shell command."""
    return re.sub(r"[^\w.-]+", "-", name)[:64].strip("-.") or "unnamed"


def _server_name(words: Sequence[str]) -> str:
    """After its package or script; a file such as `dist/index.js` is named after its folder."""
    named = [word for word in words[1:] if not word.startswith("-") and word != "run"]
    word = named[0] if named and not os.path.isfile(words[0]) else words[0]
    interpreted = [each for each in named if os.path.isfile(each)]
    word = os.path.abspath(interpreted[0]) if interpreted else re.sub(r"(?<=.)[@=][^/]*$", "", word)
    stems = (Path(part).stem for part in reversed(word.split("/")))
    return _plain(next((stem for stem in stems if stem and stem not in _GENERIC), "server"))
