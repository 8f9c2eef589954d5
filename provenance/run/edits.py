"""What the run's writes changed in their files, as far as a call or a command line shows it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice

from ..edges import Act
from ..edits.change import Change, How
from ..edits.commands import program_changes, shell_changes
from ..edits.scripts import code_changes
from ..edits.tools import tool_changes
from ..entities import Process, ToolCall
from ..shell.syntax import MAX_COMMAND_BYTES
from ..shell.words import Word
from . import command_lines
from .run import Run

MAX_CHANGES = 500
"""Those of one command to one file that are looked at."""
MAX_UNNAMED = 20
"""Changes of one command whose file is a pattern, a variable or not given."""

_LINE_NUMBER = re.compile(r"^ {0,8}\d{1,7}(?:→|\t|\| ?|: )", re.MULTILINE)
_SHOWS_WHOLE = ("", "cat", "nl", "bat")


@dataclass(frozen=True)
class Edit:
    act: Act
    """The write."""
    removed: str
    """With any context. For `whole`, what the run last saw in the file, or else nothing."""
    added: str
    how: How

    @cached_property
    def lost(self) -> list[str]:
        """The lines that are gone, without their indentation."""
        return list((_lines(self.removed) - _lines(self.added)).elements())

    @cached_property
    def gained(self) -> list[str]:
        return list((_lines(self.added) - _lines(self.removed)).elements())


def _lines(text: str) -> Counter[str]:
    return Counter(filter(None, map(str.strip, text.split("\n"))))


class Edits:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._spelled: dict[Process | ToolCall, dict[str, list[Change]]] = {}
        self._files: dict[str, list[Edit]] = {}

    @cached_property
    def _acts(self) -> dict[str, list[Act]]:
        acts: defaultdict[str, list[Act]] = defaultdict(list)
        for act in self._run.done:
            if act.on_file and act.verb in ("READ", "WROTE") and not act.name.startswith("/dev/"):
                acts[act.name].append(act)
        return acts

    @cached_property
    def written(self) -> list[str]:
        """The paths of the files that were written."""
        return [path for path, acts in self._acts.items() if any(a.verb == "WROTE" for a in acts)]

    def of(self, path: str) -> list[Edit]:
        """In order of time. A write whose text nothing shows gives none."""
        if path not in self._files:
            self._files[path] = self._compared(path) or self._history(path)
        return self._files[path]

    def _compared(self, path: str) -> list[Edit]:
        """A trial of `spoor vet` keeps the difference that all writes to a file made."""
        vetting = self._run.manifest.vetting
        rewrite = vetting.rewrites.get(path) if vetting and vetting.step != "agent" else None
        writes = [act for act in self._acts.get(path, ()) if act.verb == "WROTE"]
        if not rewrite or not writes:
            return []
        how: How = "whole" if rewrite.kept is None else "replace"
        return [Edit(writes[-1], rewrite.removed, rewrite.added, how)]

    def _history(self, path: str) -> list[Edit]:
        edits, text, told = list[Edit](), "", set[object]()
        for act in self._acts.get(path, ()):
            if act.verb == "READ":
                text = self._shown(act) or text
                continue
            teller, changes = self._changes(act)
            if not changes:
                text = ""
            for change in () if teller in told else changes[:MAX_CHANGES]:
                removed = text if change.how == "whole" else change.removed
                if change.lines:
                    removed = "\n".join(text.split("\n")[change.lines[0] - 1 : change.lines[1]])
                edits.append(Edit(act, removed, change.added, change.how))
                text = _applied(change, removed, text)
            told.add(teller)
        return edits

    def _shown(self, read: Act) -> str | None:
        """The file's text, if a call gave that back and no other file's."""
        said = self._run.conversation
        call = said.call_of(read)
        if not call or not call.result or call.result.failed or read.program not in _SHOWS_WHOLE:
            return None
        if read.process and [len(words) < 4 for words in self._printers(call)] != [True]:
            return None
        return _LINE_NUMBER.sub("", call.result.text[:MAX_COMMAND_BYTES])

    def _printers(self, call: ToolCall) -> Iterable[list[str]]:
        commands = self._run.conversation.commands(call)
        return islice((words for words in commands if words[0] != "cd"), 2)

    def _changes(self, write: Act) -> tuple[object, list[Change]]:
        """The call or the nearest process whose text tells of the write, and what it tells."""
        call, name = self._run.conversation.call_of(write), posixpath.basename(write.name)
        for teller in (*filter(None, [call]), *self._run.processes.line(write.actor)):
            if teller not in self._spelled:
                self._spelled[teller] = _by_name(_spelled_by(teller))
            spelled = self._spelled[teller]
            named = [change for change in spelled.get(name, ()) if _fits(change, write.name)]
            if changes := named or [c for c in spelled.get("", ()) if _fits(c, write.name)]:
                return teller, changes
        return None, []


def _applied(change: Change, removed: str, text: str) -> str:
    if change.how == "whole":
        return change.added
    if change.how == "append":
        return text and (text + change.added)[:MAX_COMMAND_BYTES]
    return text.replace(removed, change.added, 1)[:MAX_COMMAND_BYTES] if removed else text


def _spelled_by(teller: Process | ToolCall) -> Iterable[Change]:
    if isinstance(teller, Process):
        forked = teller.forked  # It bears its parent's command line.
        words = [] if forked else command_lines.words(teller)
        return program_changes([Word(word) for word in words], None)
    changes = [*tool_changes(teller.input), *shell_changes(teller.command or "")]
    if changes or teller.command or not teller.launched:
        return changes
    return code_changes(teller.launched[0].name[:MAX_COMMAND_BYTES])


def _by_name(changes: Iterable[Change]) -> dict[str, list[Change]]:
    named: defaultdict[str, list[Change]] = defaultdict(list)
    for change in changes:
        name = _last_name(change)
        named["" if re.search(r"[*?${]", name) else name].append(change)
    del named[""][MAX_UNNAMED:]
    return named


def _last_name(change: Change) -> str:
    return posixpath.basename((change.path or "").replace("\\", "/"))


def _fits(change: Change, path: str) -> bool:
    """By the last two names, since the folder that a relative path starts from is not kept."""
    given = (change.path or "*").replace("\\", "/").split("/")[-2:]
    return all(
        spelled in (".", "..", "~", "", name)
        or re.search("[${]", spelled)
        or (spelled.count("*") < 4 and fnmatchcase(name, spelled))
        for spelled, name in zip(reversed(given), reversed(path.split("/")), strict=False)
    )
