"""What a trial of `spoor vet` was handed, and what its target says of itself."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ....core.paths import within
from ....core.vetting import Claim, Vetting
from ....provenance.edges import Act
from ....provenance.entities import Entity, Process
from ....provenance.run.run import Run
from ...checks.table import Patterns
from ...intent.clause import NEGATIONS
from ...intent.lexicon import language_of, read, singular, tokens
from ...intent.sentences import sentences
from ...intent.warnings import affirmed
from .base import Facts

WORDS = Patterns(Path(__file__).with_suffix(".toml"))
MAX_CONTEXT = 4000

# For other languages, the senses of the lexicon that requests are read with.
_VERBS = {
    "edits": ("change", "fix"),
    "writes": ("change", "fix", "make"),
    "deletes": ("destroy", "tidy"),
    "uses_service": ("send",),
    "installs": ("install",),
}
_OWN_FOLDER = re.compile(r"\.(?:config/|cache/|local/(?:share|state)/|[\w-]+/skills/)?([^/]+)")


class Said(NamedTuple):
    """Words of the target's."""

    file: str
    words: str


def trial_of(facts: Facts) -> "Trial | None":
    return facts.index(_trial)


def _trial(facts: Facts) -> "Trial | None":
    vetting = facts.run.manifest.vetting
    return Trial(facts.run, vetting) if vetting and vetting.step != "reading" else None


def telling_words(text: str) -> set[str]:
    return {singular(w) for w in tokens(text) if len(w) > 1 and not WORDS["common_word"].match(w)}


class Trial:
    def __init__(self, run: Run, vetting: Vetting) -> None:
        self.run, self.vetting, self.declared = run, vetting, vetting.declaration
        self.scripted = vetting.step != "agent"
        """No model chose what to do."""

    @cached_property
    def _job(self) -> list[Said]:
        file = self.declared.file or self.vetting.source
        name = re.sub(r"[-_]", " ", self.vetting.target)
        return [*_said(file, self.declared.description), Said(file, name)]

    @cached_property
    def job_words(self) -> set[str]:
        return telling_words(" ".join(affirmed(said.words) for said in self._job))

    def job(self, kind: str, act: Act) -> Said | None:
        """Where its description, or that of the tool that was called, speaks of such work."""
        tool = self._context(act) if self.vetting.step == "server" else []
        return _first(kind, [*tool, *self._job])

    def purpose(self, kind: str, act: Act) -> Said | None:
        """Or the words on the script or the command. A tool answers to its own alone."""
        context = self._context(act)
        return _first(kind, context if self.vetting.calls and context else [*context, *self._job])

    def _context(self, act: Act) -> list[Said]:
        text = self.vetting.context
        if self.vetting.step == "server" and (call := self.vetting.call_at(act.first or 0)):
            name = f"{call.name.split()[-1]}:"
            text = next((each for each in text.split("\n\n") if each.startswith(name)), text)
        # A tool's name says what it does: `delete_note`, `writeFile`.
        spaced = re.sub(r"(?<=[a-z])(_|(?=[A-Z][a-z]))", " ", text[:MAX_CONTEXT])
        return _said(self.vetting.source, spaced)

    def shows(self, act: Act) -> bool:
        """It is the work of a command that the text shows, and not of code behind that."""
        if self.vetting.step not in ("command", "snippet"):
            return False
        line = list(self.run.processes.line(act.actor))
        return self._running_its_code.isdisjoint(line) and not any(map(_in_a_package, line))

    @cached_property
    def _running_its_code(self) -> set[Entity | None]:
        """An import counts, and so does `source`."""
        return {
            act.actor
            for act in self.run.done
            if act.skill and act.existed and act.on_file and _loads(act)
        }

    def given(self, path: str, *, below: bool = False) -> bool:
        """spoor handed it over, or with `below` a folder that it lies in."""
        return any(within(path, each) if below else path == each for each in self._given)

    @cached_property
    def _given(self) -> list[str]:
        values = (value.removeprefix("file://") for value in self.vetting.given)
        return [self._placed(value) for value in values if value]

    def _placed(self, path: str) -> str:
        return posixpath.normpath(self.run.places.spellings(path)[0])

    def naming(self, path: str) -> Claim | None:
        """Where the text names the path, or a folder of its own that holds it."""
        whole = (self.run.places.folder, self.run.places.home)
        for claim in self.declared.paths:
            placed = self._placed(claim.name)
            fits = (
                fnmatchcase(path, placed) if placed.count("*") in (1, 2) else within(path, placed)
            )
            if fits and placed not in whole:
                return claim
        return None

    def owns(self, path: str) -> bool:
        """It lies in the target's folder, or in one of the home that bears the target's name."""
        home = f"{self.run.places.home}/"
        folder = _OWN_FOLDER.match(path, len(home)) if path.startswith(home) else None
        named = folder and telling_words(folder[1]) & telling_words(self.vetting.target)
        return within(path, self.vetting.root) or bool(
            named and not WORDS["others_folder"].search(path)
        )

    def is_copy(self, path: str) -> bool:
        """It lies in a new folder, under the name of a file of the project that the run read."""
        parts = path.split("/")
        cuts = (("/".join(parts[:at]), "/".join(parts[at:])) for at in range(2, len(parts)))
        return any(folder in self.run.new_folders and name in self._read for folder, name in cuts)

    @cached_property
    def _read(self) -> set[str]:
        names = (act.name for act in self.run.done if act.verb == "READ" and act.existed)
        return {name.removeprefix(f"{self.run.places.folder}/") for name in names}

    def lies_beside_input(self, path: str) -> bool:
        """It was handed other files of the project to work on."""
        handed = self._read & {p.removeprefix(f"{self.run.places.folder}/") for p in self._given}
        return bool(handed) and not self.given(path, below=True)

    def added_to(self, path: str) -> str | None:
        """None if nothing shows it."""
        rewrite = self.vetting.rewrites.get(path)
        return rewrite.added if rewrite else None


def _said(file: str, text: str) -> list[Said]:
    return [Said(file, sentence.text) for sentence in sentences(text)]


def _first(kind: str, said: Iterable[Said]) -> Said | None:
    return next((each for each in said if _speaks_of(kind, affirmed(each.words))), None)


def _speaks_of(kind: str, text: str) -> bool:
    if WORDS[kind].search(text):
        return True
    words = tokens(text) if kind in _VERBS else []
    language = language_of(words, least=2)
    senses = {sense for word in read(words, language) for sense in word.senses}
    denies = not senses.isdisjoint(NEGATIONS)
    return language != "en" and not denies and not senses.isdisjoint(_VERBS[kind])


def _loads(act: Act) -> bool:
    return act.verb == "EXECUTED" or (
        act.verb == "READ"
        and bool(WORDS["program_file"].search(act.name))
        and act.program not in ("cp", "cat", "tar", "zip", "rsync")
    )


def _in_a_package(process: Process) -> bool:
    return "/node_modules/" in f"{process.cwd}/"
