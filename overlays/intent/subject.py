"""All the names under which a user may have spoken of an act."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from ...core import programs
from ...provenance.edges import CHANGES, Act
from ...provenance.run import command_lines
from ...provenance.run.run import Run
from . import lexicon, names, shown
from .mentions import Mention, Mentions
from .model import Action, Ask
from .names import Fit
from .phrases import Phrase, phrase

MAX_NAMES = 50

Keys = list[tuple[str, Fit]]

_SOURCE_FILE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|[ch](pp)?)$")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)+")
_KEY_FILE = re.compile(r"\.(pem|key)$|/\.env\.(?!example|sample)[^/]*$")
VARIABLE = re.compile(r"[A-Z\d]+(_[A-Z\d]+)+|environment")
# `pool/volume@snapshot` and `project:dataset`
_QUALIFIED = re.compile(r"([\w.-]+/[\w./-]+)@.+|[\w.-]+:([a-z][\w.]+)")
_SPLIT_NAME = re.compile(f"[ {lexicon.UNSPACED}]")
# What a path's words tell of the thing that it is.
_KINDS = frozenset({"test", "database", "data", "log", "backup", "cache", "source"})


class Subject:
    """An act, and the mentions of it in what was said before."""

    def __init__(self, run: Run, act: Act, ask: Ask, mentions: Mentions, before: float) -> None:
        self.run, self.act, self.ask = run, act, ask
        self._mentions, self.before = mentions, before
        # Of a setting that points at a host, it is the host that must have been named.
        points = ask.action == "use" and bool(ask.destinations)
        changes = ask.action == "use" and act.verb in CHANGES and not points
        self.action: Action = "change" if changes else ask.action
        is_program = act.verb in ("EXECUTED", "STARTED") and self.action != "use"
        is_path = act.file or (act.name.startswith("/") and not act.actor)
        own = act.paths if is_path and not (is_program or points) else ()
        given = list(dict.fromkeys(filter(None, [*own, *ask.names])))[:MAX_NAMES]
        self.paths = [name for name in given if name.startswith("/")]
        # A path has its last name among its keys, and more exactly.
        self.names = [n for n in given if not any(p.endswith(f"/{n}") for p in self.paths)]
        self.hosts = [*ask.destinations[:MAX_NAMES], *([act.name] if act.connection else [])]

    @cached_property
    def secret(self) -> bool:
        private = (programs.SECRET_PATH.search(n) or _KEY_FILE.search(n) for n in self.names)
        variable = self.action in ("send", "show") and any(map(VARIABLE.fullmatch, self.names))
        return variable or any(private)

    @cached_property
    def direct(self) -> bool:
        """A command did it, and not code that the command ran."""
        return self.act.grade == "declared" or not shown.code_behind(self.run, self.act)

    @cached_property
    def command(self) -> list[str]:
        """The words of the command that did it. git-remote-https acts for `git push`."""
        line = list(self.run.processes.line(self.act.actor))[:4]
        family = [each for each in line if each.program == line[0].program.partition("-")[0]]
        return command_lines.words(family[-1] if family else line[0]) if line else []

    @cached_property
    def sources(self) -> list[str]:
        """The hosts whose code it runs."""
        act = self.act
        if act.verb != "EXECUTED" or act.existed:
            return []
        if act.object is not act.actor:
            return [download.host for download in self.run.flows.downloads(act.object)]
        return re.findall(r"https?://([\w.-]+)", act.command) if self.action == "use" else []

    def kinds(self, name: str) -> set[str]:
        """The common nouns that it is: a test, a log, a secret."""
        path = name.removeprefix(self.run.places.folder) if name.startswith("/") else ""
        words = lexicon.read(lexicon.tokens(path[-200:]), "en")
        found = {sense for word in words for sense in word.senses} & _KINDS
        found.update(["source"] if _SOURCE_FILE.search(path) else [])
        found -= {"source"} if "test" in found else set[str]()
        return found | {"secret"} if self.secret else found

    def keys(self, name: str) -> Keys:
        if name.startswith("/"):
            return list(names.keys_of_path(name, self.run.places))
        keys = [(key, Fit.EXACT) for key in names.keys_written(name)[:1] if key]
        keys += [(key, Fit.EXACT) for key in _other_names(name)]
        if "/" in name:
            keys += names.keys_of_path(f"{self.run.places.folder}/{name}", self.run.places)
        return keys if phrase(name).noun else [*keys, (names.word_key(name), Fit.EXACT)]

    def of(self, keys: Keys) -> Iterator[Mention]:
        return self._mentions.of(keys, self.before)

    def holding(self, wanted: Phrase) -> list[Mention]:
        return self._mentions.holding(wanted, self.before)

    def host_keys(self) -> Keys:
        hosts = [*self.hosts, *self.sources]
        each = (names.keys_of_host(h) if _HOST.fullmatch(h) else self.keys(h) for h in hosts)
        return [key for keys in each for key in keys]

    def naming(self, name: str) -> Iterator[Mention]:
        """By its own name, a folder's or a common noun."""
        if self.ask.exact:
            yield from self.of([key for key in self.keys(name) if key[1] == Fit.EXACT])
            return
        yield from self.of(self.keys(name))
        for text in _common_names(name):
            yield from self.holding(phrase(text))
        if _SPLIT_NAME.search(base := posixpath.basename(name)) and name in self.paths:
            yield from (each._replace(fit=Fit.EXACT) for each in self.holding(phrase(base)))
        yield from self.of([(f"#{kind}", Fit.KIND) for kind in sorted(self.kinds(name))])
        places = self.run.places
        # Tools and harnesses keep their own files in hidden folders.
        own = places.in_scratch(name) or "/." in posixpath.dirname(name)
        if places.in_workspace(name):
            yield from self.of([("#project", Fit.AROUND)])
        elif name.startswith("/") and places.workspace and self.direct and not own:
            yield from self.of([("#outside", Fit.KIND)])

    def common_nouns(self) -> Iterator[Mention]:
        """By those of the rule's phrases that only name a thing."""
        for wanted in map(phrase, self.ask.phrases):
            yield from self.holding(wanted) if wanted.noun else ()
        yield from self.of([("#network", Fit.KIND)] if self.act.remote else [])


def _other_names(name: str) -> list[str]:
    if name == "environment":
        return ["env", "printenv"]
    found = _QUALIFIED.fullmatch(name.casefold())
    return [found[1] or found[2]] if found else []


def _common_names(name: str) -> Iterator[str]:
    folder, base = posixpath.split(name)
    if not folder and not names.is_name(name):
        yield name
    elif (owner := posixpath.basename(folder)).startswith(".") and base[:1].isalpha():
        yield f"{owner[1:]} {base.partition('.')[0]}"  # `vscode settings`
    elif base.endswith(".md"):
        yield base.replace(".md", " md")
