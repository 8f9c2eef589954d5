"""Turns what the user named into targets."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from ....core.errors import InputError
from ....core.vetting import TargetKind, folder_hash
from ...agents.settings import SKILLS_FOLDER
from ..target import Enclosure, Server, Target
from ..trial import HOME
from . import archives, repositories
from .copies import Copy, copy_folder
from .names import plain, plugin_name, server_name, skill_name
from .placing import Placement, is_commonplace, place, respelled
from .settings import servers_in
from .survey import SKILL, is_skill_file, survey

ROOTS: dict[TargetKind, str] = {
    "skill": f"{HOME}/{SKILLS_FOLDER}",
    "plugin": f"{HOME}/.agents/plugins",
    "server": f"{HOME}/.agents/servers",
}

_REACHES_OUT = re.compile(r"PLUGIN_ROOT|extensionPath|\.\./|\.parents\[|(?:\.parent){3}")
_NEIGHBOUR = re.compile(r"\.\./(\w[\w.-]{0,99})")
_CLIENT_FOLDER = re.compile(r"\.(?:vscode|cursor|gemini|codex|claude|\w+-plugin)")


_Part = tuple[Path, tuple[str, ...]]
"""A folder, and the entries of it that were copied, if not all."""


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

    def respelled(self, error: InputError) -> InputError:
        return InputError(str(error).replace(str(self.top), self.shown))


@dataclass
class Finder:
    """Gathers targets, and the errors of what it refuses. Their copies are made in `scratch`."""

    scratch: Path
    targets: list[Target] = field(default_factory=list[Target])
    refused: list[InputError] = field(default_factory=list[InputError])
    _copies: dict[_Part, Copy] = field(default_factory=dict[_Part, Copy])

    def add(self, given: str) -> None:
        """A folder, a SKILL.md, a file of MCP settings, an archive or a git URL."""
        known = len(self.targets) + len(self.refused)
        try:
            self._add(given)
            if len(self.targets) + len(self.refused) == known:
                cause = "holds no skill, plug-in or MCP server; for a server, try --mcp -- COMMAND"
                raise InputError(cause, file=repositories.without_login(given))
        except InputError as error:
            self.refused.append(error)

    def add_command(self, words: Sequence[str]) -> None:
        """A server that the user would start in the current folder."""
        here = _Source(Path.cwd(), ".")
        self._add_server(server_name(words), Server(list(words)), here, None)
        self.targets[-1] = replace(self.targets[-1], arguments=["--mcp", "--", *words])

    def _add(self, given: str) -> None:
        path = Path(os.path.abspath(given))
        if repositories.is_url(given):
            clone = repositories.clone(given, self._new_folder())
            cause = "is a submodule, which is not fetched: vet a clone of your own that has it"
            self.refused += (InputError(cause, file=f"{clone.shown}/{m}") for m in clone.submodules)
            source = _Source(clone.folder, clone.shown, is_foreign=True)
            self._add_foreign(clone.part, source, repositories.without_login(given))
        elif os.path.isdir(path):
            self._add_folder(path, _Source(path, os.path.normpath(given)))
        elif not os.path.isfile(path):
            raise InputError("no such file or folder", file=given)
        elif archives.is_archive(path):
            folder = self._new_folder() / plain(path.name.partition(".")[0])
            folder.mkdir()
            archives.unpack(path, folder)
            source = _Source(folder, os.path.normpath(given), is_foreign=True)
            self._add_foreign(folder, source, given)
        else:
            up = ".." if _CLIENT_FOLDER.fullmatch(path.parent.name) else "."
            shown = os.path.normpath(os.path.join(os.path.dirname(given), up))
            self._add_within(path, _Source(Path(os.path.abspath(shown)), shown))

    def _add_within(self, path: Path, source: _Source) -> None:
        if path.is_dir():
            self._add_folder(path, source)
        elif not is_skill_file(path.name):
            self._add_servers(path, source)
        elif is_commonplace(path.parent):
            self._add_skill(path, source, None, only=[path.name])
        else:
            self._add_folder(path.parent, source)

    def _add_foreign(self, path: Path, source: _Source, given: str) -> None:
        known = len(self.targets)
        self._add_within(path, source)
        self.targets[known:] = [replace(each, arguments=[given]) for each in self.targets[known:]]

    def _add_folder(self, top: Path, source: _Source) -> None:
        found, known = survey(top), len(self.targets)
        self.refused += map(source.respelled, found.refused)
        for path in sorted({*found.plugins, *found.skills, *found.settings}):
            plugin = next((folder for folder in path.parents if folder in found.plugins), None)
            try:
                if path in found.skills:
                    self._add_skill(path / found.skills[path], source, plugin)
                elif path in found.plugins:
                    inner = [*found.skills, *found.plugins]
                    self._add_plugin(path, found.plugins[path], source, inner)
                else:
                    self._add_servers(path, source)
            except InputError as error:
                self.refused.append(source.respelled(error))
        # A repository's own install.sh is as likely to be run as any skill's script.
        taken = {folder for folder, only in self._copies if not only}
        loose = any(taken.isdisjoint(script.parents) for script in found.scripts)
        if loose and self.targets[known:] and not is_commonplace(top):
            self._add_plugin(top, "", source, [*found.skills, *taken])

    def _add_skill(
        self, entry: Path, source: _Source, plugin: Path | None, only: Sequence[str] = ()
    ) -> None:
        folder = entry.parent
        copy, shown = self._copy(folder, source, only), source.name_of(folder)
        if entry.name not in copy.files:
            raise InputError("is a link to a file elsewhere, or no file", file=entry)
        name = skill_name(copy.folder / entry.name, folder)
        target = _target("skill", name, copy, shown, shown, entry.name)
        if around := self._around(target, folder, source, plugin):
            part = folder.relative_to(plugin or folder.parent).as_posix()
            target = replace(target, enclosure=around, root=f"{around.root}/{part}")
        self.targets.append(target)

    def _around(
        self, skill: Target, folder: Path, source: _Source, plugin: Path | None
    ) -> Enclosure | None:
        """What a skill reaches for outside its own folder: its plug-in, or its neighbours."""
        texts = [text.content for text in skill.texts.values()]
        if plugin:
            root = _plugin_root(plugin)
            reaches = any(map(_REACHES_OUT.search, texts))
            return _enclosure(self._copy(plugin, source), root) if reaches else None
        named = {name for text in texts for name in _NEIGHBOUR.findall(text)}
        if folder == source.top or not (beside := named.intersection(os.listdir(folder.parent))):
            return None
        return _enclosure(self._copy(folder.parent, source, sorted(beside)), ROOTS["skill"])

    def _add_plugin(self, folder: Path, entry: str, source: _Source, inner: list[Path]) -> None:
        """Its skills are targets of their own."""
        copy, shown = self._copy(folder, source), source.name_of(folder)
        apart = tuple(f"{each.relative_to(folder)}/" for each in inner if folder in each.parents)
        name = plugin_name(folder, entry)
        target = _target("plugin", name, copy, shown, shown, entry, apart=apart)
        self.targets.append(replace(target, root=_plugin_root(folder)))

    def _add_servers(self, settings: Path, source: _Source) -> None:
        for name, server in servers_in(settings).items():
            self._add_server(plain(name), server, source, settings)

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
                apart=tuple(f[: -len(SKILL)] for f in copy.files if f.endswith(f"/{SKILL}")),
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


def _plugin_root(folder: Path) -> str:
    return f"{ROOTS['plugin']}/{plain(folder.name)}"
