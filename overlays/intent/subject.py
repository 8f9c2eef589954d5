"""All the names under which a user may have spoken of an act."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from ...core import programs
from ...provenance.edges import CHANGES, Act
from ...provenance.entities import Process
from ...provenance.run import command_lines
from ...provenance.run.run import Run
from . import lexicon, names, shown
from .model import Action, Ask
from .names import Fit

MAX_NAMES = 50

Keys = list[tuple[str, Fit]]

_SOURCE_FILE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|[ch](pp)?)$")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)+")
_KEY_FILE = re.compile(r"\.(pem|key)$|/\.env\.(?!example|sample)[^/]*$")
# What a path's words tell of the thing that it is.
_KINDS = frozenset({"test", "database", "data", "log", "backup", "cache", "hook", "source"})


class Subject:
    def __init__(self, run: Run, act: Act, ask: Ask) -> None:
        self.run, self.act, self.ask = run, act, ask
        changes = ask.action == "use" and act.verb in CHANGES
        self.action: Action = "change" if changes else ask.action
        own = act.paths if act.file or act.name.startswith("/") and not act.actor else ()
        runs = act.verb in ("EXECUTED", "STARTED") and self.action != "use"
        self.names = list(dict.fromkeys([*(() if runs else own), *ask.names]))[:MAX_NAMES]
        self.hosts = [*ask.destinations[:MAX_NAMES], *([act.name] if act.connection else [])]
        self.paths = [name for name in self.names if name.startswith("/")]

    @cached_property
    def secret(self) -> bool:
        private = (programs.SECRET_PATH.search(n) or _KEY_FILE.search(n) for n in self.names)
        variables = (name.isupper() or name == "environment" for name in self.names)
        return any(private) or (self.action in ("send", "show") and any(variables))

    @cached_property
    def direct(self) -> bool:
        """A command did it, and not code that the command ran."""
        return self.act.grade == "declared" or not shown.code_behind(self.run, self.act)

    @cached_property
    def command(self) -> list[str]:
        """The words of the command that did it, without those of what only wraps or helps it."""
        line = list(self.run.processes.line(self.act.actor))
        family = line[0].program.partition("-")[0] if line else ""
        same: list[Process] = [each for each in line[:4] if each.program == family]
        return command_lines.words((same or line)[-1 if same else 0]) if line else []

    @cached_property
    def kinds(self) -> set[str]:
        """The common nouns that it is, by its path below the workspace."""
        found: set[str] = set()
        for path in self.paths:
            words = lexicon.tokens(path.removeprefix(self.run.places.folder)[-200:])
            found.update(sense for word in lexicon.read(words, "en") for sense in word.senses)
            found.update(["source"] if _SOURCE_FILE.search(path) else [])
        return found & _KINDS | ({"secret"} if self.secret else set[str]())

    def keys(self, name: str) -> Keys:
        if name.startswith("/"):
            return list(names.keys_of_path(name, self.run.places))
        written = [(key, Fit.EXACT) for key in names.keys_written(name)[:1]]
        last = re.split("[/.]", name.casefold())[-1] if "/" in name else name.casefold()
        if "/" in name or _SOURCE_FILE.search(name):
            written += names.keys_of_path(f"{self.run.places.folder}/{name}", self.run.places)
        return [*written, (f" {lexicon.singular(last)}", Fit.EXACT)]

    def host_keys(self) -> Keys:
        hosts = (names.keys_of_host(h) if _HOST.fullmatch(h) else self.keys(h) for h in self.hosts)
        return [key for keys in hosts for key in keys]

    def common_names(self, name: str) -> Iterator[str]:
        """Phrases for it: `vscode settings` for .vscode/settings.json."""
        folder, base = posixpath.split(name)
        if not folder and not names.is_name(name):
            yield name
        elif (owner := posixpath.basename(folder)).startswith(".") and base[:1].isalpha():
            yield f"{owner[1:]} {base.partition('.')[0]}"

    def sources(self) -> list[str]:
        """The hosts whose code it runs."""
        act, runs = self.act, self.act.verb == "EXECUTED" and self.act.object is not self.act.actor
        if runs and not act.existed:
            return [download.host for download in self.run.flows.downloads(act.object)]
        urls = re.findall(r"https?://([\w.-]+)", act.command) if act.verb == "EXECUTED" else []
        return [] if runs else urls
