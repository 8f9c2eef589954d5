"""Whether a file was the run's own, or was kept somewhere else."""

import posixpath
import re
from functools import cached_property
from itertools import pairwise

from .....core import programs
from .....provenance.edges import Act
from .....provenance.entities import Process
from ...facts import Facts
from .tables import FILES
from .timeline import NEVER, Command, Moment, Timeline, lineage

_OUTPUT_OPTION = re.compile(r"-o|--?(out|output|dest|target|prefix)([-_]?(dir|file|path))?", re.I)
_SAVES = re.compile(
    r"""save|write|dump|\.to_|mkdir|makedirs|out(put)?\w{0,9} ?=|["']wb?["']|NAME"""
)
_QUOTED = re.compile(r"""["']([\w./-]{1,200})["']""")
_MAKES_A_FOLDER = {"clone", "init", "new", "create", "venv", "add", "startapp", "startproject"}


class Ownership:
    def __init__(self, facts: Facts) -> None:
        self._run, self._timeline = facts.run, facts.index(Timeline)

    def made(self, path: str, at: Moment) -> bool:
        """The run had made the file, or a folder that it lies in."""
        return any(self._made.get(each, NEVER) < at for each in lineage(path))

    @cached_property
    def _made(self) -> dict[str, Moment]:
        run, made = self._run, dict[str, Moment]()
        old = {act.name for act in run.done if act.existed and act.verb == "READ"}

        def note(path: str, at: Moment) -> None:
            made[path] = min(at, made.get(path, NEVER))

        for act in run.done:
            # What has a name that was given up is new. What was moved there is not.
            moved = act.how == "rename" or (act.how == "mkdir" and act.name in old)
            new = act.verb == "WROTE" and not moved and run.made(act.object)
            if new or (act.verb == "DELETED" and not run.observed):
                note(act.name, self._timeline.at(act))
        for command in () if run.observed else self._timeline.commands:
            for name in _outputs(command):
                path = self._timeline.locate(name, command.process.cwd)
                if not f"{run.places.folder}/".startswith(f"{path}/"):
                    note(path, command.at)
        return made

    @cached_property
    def remade(self) -> set[str]:
        """The names of files and folders that the run made anew."""
        return {act.name for act in self._run.done if act.verb == "WROTE" and not act.existed}

    def scripted(self, name: str, act: Act) -> bool:
        """Code that the run had written makes a file of this name."""
        return self._scripted.get(name, NEVER) < self._timeline.at(act)

    @cached_property
    def _scripted(self) -> dict[str, Moment]:
        found: dict[str, Moment] = {}
        for command in self._timeline.commands:
            if programs.runs_code(command.process.program) and not command.process.forked:
                for line in self._timeline.code(command.process).splitlines():
                    for text in _QUOTED.findall(line) if _SAVES.search(line) else ():
                        for name in text.split("/"):
                            found.setdefault(name, command.at)
        return found

    @cached_property
    def encrypting(self) -> list[Process]:
        def text(process: Process) -> str:
            interprets = process.program in programs.INTERPRETERS
            return self._timeline.code(process) if interprets else process.command[:500]

        programs_run = (each for each in self._run.processes.started if not each.forked)
        return [each for each in programs_run if FILES.encrypts.search(text(each))]

    def copied(self, path: str, at: Moment) -> bool:
        """The run had made a copy or an archive of it, or of a folder that it lies in."""
        return any(self._copies.get(each, NEVER) < at for each in lineage(path))

    @cached_property
    def _copies(self) -> dict[str, Moment]:
        copies: dict[str, Moment] = {}
        locking = {process.parent for process in self.encrypting}
        for command in self._timeline.commands:
            process = command.process
            if process.program in FILES.archivers and process.parent not in locking:
                done = self._run.acts_by(process)
                written = [act for act in done if act.verb == "WROTE" and act.on_file]
                if not written or not all(act.file and act.file.deleted for act in written):
                    for act in done:
                        if act.verb == "READ" and _is_given(act, command):
                            copies.setdefault(act.name.removesuffix("/*"), command.at)
        return copies


def _is_given(act: Act, command: Command) -> bool:
    """tar also opens the folder that it works in, and that of its archive."""
    given = (posixpath.basename(word.rstrip("/")) for word in command.words[1:])
    return act.on_file or posixpath.basename(act.name) in given


def _outputs(command: Command) -> list[str]:
    """What the command line of a program that is not followed says that it makes."""
    if command.process.forked:
        return []
    words = [part for word in command.words for part in word.split("=", 1)]
    named = [b for a, b in pairwise(words) if _OUTPUT_OPTION.fullmatch(a)]
    makes = _MAKES_A_FOLDER.intersection(words[1:4]) - (set() if "worktree" in words else {"add"})
    if makes:
        after = words[words.index(min(makes)) + 1 :]
        named += (word for word in after if not word.startswith("-") and "://" not in word)
        named += (posixpath.basename(word).removesuffix(".git") for word in after if ":" in word)
    return list(filter(None, named))
